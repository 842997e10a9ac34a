// The host's memory while a command may be using it.
#include <sys/mman.h>
#include <sys/wait.h>

#include "tests/cases/scenario.h"

#define UPLOAD(to, from) clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, kBytes, from, 0, NULL, NULL)

static void CL_CALLBACK freeWithBuffer(cl_mem memory, void* array) { (void)memory, free(array); }
static void CL_CALLBACK freeWithEvent(cl_event event, cl_int status, void* array) { (void)event, (void)status, free(array); }

SCENARIO(source_is_refilled_after_a_wait_on_another_queue) {
  WRITE(queue, filled(), 0, kBytes, NULL, NULL);  // expect: host-access-in-flight error
  clFlush(queue);
  usleep(20000);
  clFinish(newQueue(0));
  setAll(host, 1);
}

SCENARIO(source_is_refilled_after_a_flush) {  // access // wrong result
  cl_mem target = filled();
  UPLOAD(target, setAll(host, 1));
  clFlush(queue);
  for (size_t i = 0; i < kWork; i++) host[i] = 2;  // expect: host-access-in-flight error
  require(holds(target, 1));
}

SCENARIO(source_is_refilled_after_each_kind_of_wait) {
  cl_mem target = filled();
  cl_event *awaited = newEvent(), *polled = newEvent();
  WRITE(queue, target, 0, kBytes, NULL, awaited);
  clWaitForEvents(1, awaited);
  setAll(host, 1);
  WRITE(queue, target, 0, kBytes, NULL, polled);
  clFlush(queue);
  for (cl_int status = CL_QUEUED; status != CL_COMPLETE;)
    clGetEventInfo(*polled, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  setAll(host, 2);
  WRITE(queue, target, 0, kBytes, NULL, NULL);
  require(allAre(host, 2) && holds(target, 2));
  setAll(host, 3);
}

SCENARIO(source_is_overwritten_by_a_later_read) {
  UPLOAD(filled(), otherHost);
  READ(queue, holding(1), 0, kBytes, NULL, NULL);
  clFinish(queue);
  require(allAre(otherHost, 1));
}

SCENARIO(window_is_filled_before_its_map_is_awaited) {
  cl_mem data = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  UNMAP(data, setAll(clEnqueueMapBuffer(queue, data, CL_FALSE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL), 1));  // expect: host-access-in-flight error
}

SCENARIO(second_destination_is_loaded_after_a_wait_for_the_first) {  // access // wrong result
  cl_event* first = newEvent();
  cl_mem data = holding(1);
  clEnqueueReadBuffer(queue, data, CL_FALSE, 0, kBytes, host, 0, NULL, first);
  READ(queue, data, 0, kBytes, NULL, NULL);
  clWaitForEvents(1, first);
  require(allAre(host, 1));
  require(((volatile int*)otherHost)[1500] == 1);  // expect: host-access-in-flight error
}

SCENARIO(window_is_loaded_before_its_map_is_awaited) {  // access
  cl_mem data = holding(1);
  volatile int* view = clEnqueueMapBuffer(queue, data, CL_FALSE, CL_MAP_READ, 0, kBytes, 0, NULL, NULL, NULL);
  require(view[0] == 1);  // expect: host-access-in-flight error
  UNMAP(data, (void*)view);
}

SCENARIO(source_is_freed) {
  void* source = calloc(1, kBytes);
  UPLOAD(filled(), source);  // expect: host-memory-freed error
  free(source);
}

SCENARIO(block_around_an_array_is_freed) {
  char* block = calloc(3, kBytes);
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR, block + kBytes));
  free(block);
  COPY(queue, input, filled(), NULL, NULL);  // expect: host-memory-freed error
  FETCH(input);
}

SCENARIO(array_is_moved_by_realloc) {
  void *array = calloc(1, kBytes), *neighbour = malloc(kBytes);
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR, array));
  free(realloc(array, 64 << 20));
  FETCH(input);  // expect: host-memory-freed error
  free(neighbour);
}

SCENARIO(array_is_cut_short_by_realloc) {
  void* array = calloc(1, kBytes);
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR, array));
  require(realloc(array, 64) != NULL);
  FETCH(input);  // expect: host-memory-freed error
}

SCENARIO(array_is_unmapped_and_the_driver_crashes) {
  void* array = mmap(NULL, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR, array));
  munmap(array, kBytes);
  FETCH(input);  // expect: host-memory-freed error
}

SCENARIO(array_is_freed_behind_a_queued_unmap) {
  void* array = calloc(1, kBytes);
  cl_mem input = BUFFER(CL_MEM_USE_HOST_PTR, array);
  UNMAP(input, setAll(MAP(input, CL_MAP_WRITE), 1));  // expect: host-memory-freed error
  clReleaseMemObject(input);
  free(array);
}

static cl_mem overLocal(void) {
  int local[kCount] = {0};
  return kept(BUFFER(CL_MEM_USE_HOST_PTR, local));
}

static void fetchFromDeeper(cl_mem input);
SCENARIO(array_is_left_on_the_stack_where_another_frame_lies_now) { fetchFromDeeper(overLocal()); }
static void fetchFromDeeper(cl_mem input) {
  volatile int local[2 * kCount] = {1};
  FETCH(input);  // expect: host-memory-freed error
  (void)local[0];
}

static void uploadLocal(cl_mem target);
SCENARIO(source_is_left_on_the_stack) { uploadLocal(filled()); }
static void uploadLocal(cl_mem target) {
  int local[kCount] = {0};
  UPLOAD(target, local);  // expect: host-memory-freed error
}

SCENARIO(local_array_and_source_outlive_their_commands) {
  int array[kCount] = {0}, source[kCount];
  cl_mem state = BUFFER(CL_MEM_USE_HOST_PTR, array);
  UPLOAD(state, setAll(source, 1));
  ADD(queue, state, NULL, NULL);
  require(holds(state, 2));
  clReleaseMemObject(state);
}

SCENARIO(forked_child_frees_its_own_copy) {
  void* array = calloc(1, kBytes);
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR, array));
  if (fork() == 0) {
    free(array);
    _exit(0);
  }
  wait(NULL);
  require(holds(input, 0));
}

SCENARIO(freed_after_the_last_command_or_in_a_callback) {
  void *early = calloc(1, kBytes), *late = calloc(1, kBytes), *source = calloc(1, kBytes);
  cl_mem first = kept(BUFFER(CL_MEM_USE_HOST_PTR, early)), second = BUFFER(CL_MEM_USE_HOST_PTR, late);
  FETCH(first);
  free(early);
  clSetMemObjectDestructorCallback(second, freeWithBuffer, late);
  COPY(queue, second, filled(), NULL, NULL);
  clReleaseMemObject(second);
  cl_event* written = newEvent();
  clEnqueueWriteBuffer(queue, filled(), CL_FALSE, 0, kBytes, source, 0, NULL, written);
  clSetEventCallback(*written, CL_COMPLETE, freeWithEvent, source);
}
