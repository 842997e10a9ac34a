// Mistakes that lie past a table's size or behind an unknown call, and correct programs near them.
#include <ucontext.h>

#include "tests/cases/scenario.h"

static void* extension(const char* name) {
  cl_platform_id platform;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  void* function = clGetExtensionFunctionAddressForPlatform(platform, name);
  if (!function) exit(kUnsupported);
  return function;
}

static cl_mem givenToExtension(cl_mem data) {
  cl_ulong used = kBytes;
  cl_int (*setContentSize)(cl_mem, cl_mem) = extension("clSetContentSizeBufferPoCL");
  cl_mem size = kept(clCreateBuffer(context, 0, sizeof used, NULL, NULL));
  // PoCL 6 aborts if the device has not seen it yet.
  clEnqueueWriteBuffer(queue, size, CL_TRUE, 0, sizeof used, &used, 0, NULL, NULL);
  setContentSize(data, size);
  return data;
}

SCENARIO(one_of_many_uploads_is_changed) {
  cl_mem data = filled();
  for (int i = 0; i < 1000; i++)
    clEnqueueWriteBuffer(queue, data, CL_FALSE, 16L * i, 16, &host[4L * i], 0, NULL, NULL);  // expect: host-access-in-flight error
  host[4L * 700] = 2;
  clFinish(queue);
}

SCENARIO(race_behind_many_other_commands) {
  cl_mem data = filled();
  clEnqueueFillBuffer(queue, data, host, 4, 0, 64, 0, NULL, NULL);
  for (int i = 0; i < 5000; i++) WRITE(queue, data, 64 + 4L * (i % 3000), 4, NULL, NULL);
  READ(newQueue(0), data, 0, 64, NULL, NULL);  // expect: unordered-access error
}

SCENARIO(array_is_written_after_an_unknown_call) {
  cl_mem data = givenToExtension(kept(BUFFER(CL_MEM_USE_HOST_PTR, host)));
  setAll(host, 5);
  COPY(queue, data, filled(), NULL, NULL);  // expect: host-write-outside-map error
}

SCENARIO(second_unmap_after_an_unknown_call) {
  cl_mem data = givenToExtension(filled());
  int* view = MAP(data, CL_MAP_READ);
  UNMAP(data, view);
  UNMAP(data, view);  // expect: bad-unmap error
}

SCENARIO(launch_of_no_work_items_races_with_nothing) {
  cl_mem data = filled();
  const size_t none = 0;
  WRITE(queue, data, 0, kBytes, NULL, NULL);
  bindAdd(data);
  if (clEnqueueNDRangeKernel(newQueue(0), add, 1, NULL, &none, NULL, 0, NULL, NULL) != CL_SUCCESS) exit(kUnsupported);
}

static ucontext_t caller, fiber;
static void finishOnFiber(void) { clFinish(queue); }
__attribute__((noinline)) static void uploadAndYield(cl_mem to) {
  int local[kCount];
  clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, kBytes, setAll(local, 9), 0, NULL, NULL);
  swapcontext(&caller, &fiber);
  require(allAre(local, 9));
}

SCENARIO(fiber_on_the_callers_stack_waits_for_an_upload) {
  char stack[1 << 18];
  cl_mem data = filled();
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &caller;
  makecontext(&fiber, finishOnFiber, 0);
  uploadAndYield(data);
  fiber.uc_stack.ss_sp = NULL;
  require(holds(data, 9));
}

SCENARIO(tuner_is_refused_its_last_group_size) {
  cl_mem data = filled();
  bindAdd(data);
  const size_t groups[] = {1, 1 << 20};
  for (int i = 0; i < 2; i++)
    clEnqueueNDRangeKernel(queue, add, 1, NULL, &kWork, &groups[i], 0, NULL, NULL);
  FETCH(data);
}

SCENARIO(launch_is_refused_for_new_input) {
  cl_mem data = filled();
  const size_t group = 1 << 20;
  ADD(queue, data, NULL, NULL);
  WRITE(queue, data, 0, kBytes, NULL, NULL);
  clEnqueueNDRangeKernel(queue, add, 1, NULL, &kWork, &group, 0, NULL, NULL);  // expect: failed-call warning
  FETCH(data);
}

SCENARIO(refused_write_reads_none_of_its_source) {
  cl_mem source = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  cl_mem sealed = kept(BUFFER(CL_MEM_HOST_NO_ACCESS, NULL));
  ADD(queue, source, NULL, NULL);
  clFinish(queue);
  require(WRITE(queue, sealed, 0, kBytes, NULL, NULL) == CL_INVALID_OPERATION);
  FETCH(source);
}

SCENARIO(refused_read_writes_none_of_its_destination) {
  cl_mem target = kept(BUFFER(CL_MEM_USE_HOST_PTR, otherHost));
  cl_mem sealed = kept(BUFFER(CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, host));
  require(FETCH(sealed) == CL_INVALID_OPERATION);
  COPY(queue, target, filled(), NULL, NULL);
}

SCENARIO(cancelled_launch_has_no_result_to_fetch) {
  cl_event gate = newUserEvent(), *done = newEvent();
  ADD(queue, kept(BUFFER(CL_MEM_USE_HOST_PTR, host)), &gate, done);
  clSetUserEventStatus(gate, -1);
  clWaitForEvents(1, done);
}
