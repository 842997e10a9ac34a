// Programs for the tests of what a run's status is worth. Each is run by its scenario's name.
#include <stdio.h>
#include <sys/mman.h>

#include "tests/cases/scenario.h"

static void frames(cl_mem data, int count) {
  for (int i = 0; i < count; i++) {
    ADD(queue, data, NULL, NULL);
    clFinish(queue);
  }
}

static void launchWhileMapped(cl_mem data) {
  int* view = MAP(data, CL_MAP_WRITE);
  ADD(queue, data, NULL, NULL);
  clFinish(queue);
  UNMAP(data, view);
}

static void holdUntil(const char* file) {
  puts("holding");
  fflush(stdout);
  while (access(file, F_OK) != 0) usleep(5000);
}

SCENARIO(correct) {
  cl_mem data = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  for (int i = 0; i < 20; i++) {
    UNMAP(data, setAll(MAP(data, CL_MAP_WRITE), i));
    frames(data, 1);
  }
}

SCENARIO(mistake) { launchWhileMapped(filled()); }

SCENARIO(slow) { usleep(700000); }

SCENARIO(late_mistake) {
  cl_mem data = filled();
  frames(data, 30000);
  launchWhileMapped(data);
}

SCENARIO(held_mistake) {
  cl_mem data = filled();
  frames(data, 1);
  usleep(300000);
  holdUntil("go");
  launchWhileMapped(data);
}

static void strayWrite(size_t offset, size_t bytes, size_t slots) {
  const size_t size = 8 << 20;
  char* array = memset(aligned_alloc(4096, size), 0, size);
  cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, size, array, NULL);
  const cl_buffer_region slot = {offset / (size / slots) * (size / slots), size / slots};
  cl_mem input = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &slot, NULL);
  cl_mem output = filled();
  for (int frame = 0; frame < 60; frame++) {
    UNMAP(whole, memset(MAP_PART(whole, CL_MAP_WRITE, 0, size), frame, size));
    clFinish(queue);
    if (frame == 50) memset(array + offset, 0xff, bytes);
    COPY(queue, input, output, NULL, NULL);
    clFinish(queue);
  }
  clReleaseMemObject(input);
  clReleaseMemObject(whole);
  free(array);
}

SCENARIO(frame_is_rewritten_once) { strayWrite(0, 8 << 20, 1); }
SCENARIO(slot_of_a_ring_is_rewritten_once) { strayWrite(37 << 16, 1 << 16, 128); }
SCENARIO(word_is_changed_once) { strayWrite(5000004, 4, 1); }

static void* extension(const char* name) {
  cl_platform_id platform;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  return clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void raceAround(const char* name) {
  cl_int (*hint)(cl_command_queue) = extension(name);
  cl_mem data = filled();
  cl_command_queue download = newQueue(0), idle = newQueue(0);
  clEnqueueFillBuffer(queue, data, host, 4, 0, kBytes, 0, NULL, NULL);
  hint(idle);
  READ(download, data, 0, kBytes, NULL, NULL);
}

SCENARIO(race_around_a_setter) { raceAround("clSetQueueHintSTANDIN"); }
SCENARIO(race_around_another_call) { raceAround("clEnqueueQueueHintSTANDIN"); }

SCENARIO(unknown_command_orders_and_writes) {
  cl_int (*clear)(cl_command_queue, cl_mem, size_t, cl_uint, const cl_event*) =
      extension("clEnqueueClearSTANDIN");
  cl_mem data = kept(BUFFER(CL_MEM_USE_HOST_PTR, setAll(host, 3)));
  cl_command_queue other = newQueue(0);
  cl_event* added = newEvent();
  ADD(queue, data, NULL, added);
  clFlush(queue);
  clear(other, data, kBytes, 1, added);
  READ(other, data, 0, kBytes, NULL, NULL);
  clFinish(other);
  ADD(queue, data, NULL, NULL);
}

SCENARIO(queue_is_released_before_its_launch_ends) {
  cl_command_queue brief = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_mem data = kept(BUFFER(CL_MEM_COPY_HOST_PTR, host));
  cl_event gate = newUserEvent(), *done = newEvent();
  ADD(brief, data, &gate, done);
  clReleaseCommandQueue(brief);
  clSetUserEventStatus(gate, CL_COMPLETE);
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE; usleep(1000))
    clGetEventInfo(*done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
}

/// The driver leaves the array alone in a map for reading, and so must whatever hashes it.
static void mapWhileUnreadable(int cutsFile) {
  const size_t bytes = 1 << 20;
  FILE* file = tmpfile();
  if (ftruncate(fileno(file), (off_t)bytes) != 0) exit(9);
  char* array = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
  cl_mem data = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, array, NULL);
  for (int frame = 0; frame < 2; frame++) {
    void* mapped =
        clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
    clEnqueueUnmapMemObject(queue, data, mapped, 0, NULL, NULL);
    clFinish(queue);
    if (cutsFile ? ftruncate(fileno(file), (off_t)bytes / 2)
                 : mprotect(array + bytes / 2, bytes / 2, PROT_NONE))
      exit(9);
  }
  clReleaseMemObject(data);
  fclose(file);
}

SCENARIO(array_is_closed_between_frames) { mapWhileUnreadable(0); }
SCENARIO(array_is_cut_between_frames) { mapWhileUnreadable(1); }

SCENARIO(never_waits) {
  cl_mem data = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  for (int i = 0; i < 9000; i++) ADD(queue, data, NULL, NULL);
}
