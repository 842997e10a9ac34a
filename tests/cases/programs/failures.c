// Calls that fail.
#include "tests/cases/scenario.h"

#define LAUNCH_IN_GROUPS(size) clEnqueueNDRangeKernel(queue, copy, 1, NULL, &kWork, &(size_t){size}, 0, NULL, NULL)

SCENARIO(write_past_the_end) {
  cl_mem input = kept(BUFFER(0, NULL));
  WRITE(queue, input, 8, kBytes, NULL, NULL);  // expect: failed-call error
  COPY(queue, input, filled(), NULL, NULL);
}

SCENARIO(write_is_retried) {
  cl_mem input = filled();
  if (WRITE(queue, input, 8, kBytes, NULL, NULL) != CL_SUCCESS)  // expect: failed-call note
    WRITE(queue, input, 0, kBytes, NULL, NULL);
  COPY(queue, input, filled(), NULL, NULL);
}

SCENARIO(read_falls_back_to_a_map) {
  cl_mem result = filled();
  if (READ(queue, result, 8, kBytes, NULL, NULL) != CL_SUCCESS)  // expect: failed-call note
    UNMAP(result, MAP(result, CL_MAP_READ));
  ADD(queue, result, NULL, NULL);
}

SCENARIO(read_fails_in_every_frame) {
  cl_mem result = filled();
  for (int frame = 0; frame < 3; frame++) {
    ADD(queue, result, NULL, NULL);
    READ(queue, result, 8, kBytes, NULL, NULL);  // expect: failed-call error
  }
}

SCENARIO(launch_is_ignored) {
  cl_mem result = kept(BUFFER(CL_MEM_WRITE_ONLY, NULL));
  bindPair(copy, filled(), result);
  LAUNCH_IN_GROUPS(1 << 20);  // expect: failed-call error
  FETCH(result);
}

SCENARIO(launch_is_tried_with_smaller_groups) {
  cl_mem result = filled();
  bindPair(copy, filled(), result);
  for (size_t size = 1 << 20; LAUNCH_IN_GROUPS(size) != CL_SUCCESS; size /= 2) continue;  // expect: failed-call note
  FETCH(result);
}

SCENARIO(argument_of_the_wrong_size) {
  cl_mem data = filled();
  const long amount = 1;
  clSetKernelArg(add, 0, sizeof data, &data);
  clSetKernelArg(add, 1, sizeof amount + 1, &amount);  // expect: argument-size-mismatch error
  LAUNCH(queue, add, NULL, NULL);
}

SCENARIO(null_buffer_is_passed_on) {
  cl_mem missing = BUFFER(CL_MEM_USE_HOST_PTR, NULL);  // expect: failed-call error
  WRITE(queue, missing, 0, kBytes, NULL, NULL);
}

SCENARIO(creation_falls_back_to_other_flags) {
  cl_mem data = BUFFER(CL_MEM_USE_HOST_PTR, NULL);  // expect: failed-call note
  if (data == NULL) data = filled();
  FETCH(data);
}

SCENARIO(program_gives_up_at_a_limit) {
  bindPair(copy, filled(), filled());
  if (LAUNCH_IN_GROUPS(1 << 20) != CL_SUCCESS) return;  // expect: failed-call note
  abort();
}

SCENARIO(program_gives_up_at_its_own_mistake) {
  if (WRITE(queue, filled(), 8, kBytes, NULL, NULL) != CL_SUCCESS) return;  // expect: failed-call error
  abort();
}

SCENARIO(query_fails) {
  char value[8];
  clGetDeviceInfo(device, 0x4FFF, sizeof value, value, NULL);
  clGetMemObjectInfo(filled(), 0x4FFF, sizeof value, value, NULL);
}

SCENARIO(launch_falls_back_to_the_host) {
  cl_mem result = filled();
  bindPair(copy, filled(), result);
  if (LAUNCH_IN_GROUPS(1 << 20) == CL_SUCCESS) return;  // expect: failed-call note
  FETCH(result);
  WRITE(queue, result, 0, kBytes, NULL, NULL);
}

SCENARIO(next_stage_runs_on_a_missing_result) {
  cl_mem stage = filled();
  bindPair(copy, filled(), stage);
  LAUNCH_IN_GROUPS(1 << 20);  // expect: failed-call error
  ADD(queue, stage, NULL, NULL);
}

SCENARIO(null_buffer_becomes_an_argument) {
  cl_mem missing = BUFFER(CL_MEM_USE_HOST_PTR, NULL);  // expect: failed-call error
  bindAdd(missing);
}

SCENARIO(a_buffer_of_another_context) {
  cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_mem foreign = clCreateBuffer(other, CL_MEM_COPY_HOST_PTR, kBytes, host, NULL);
  FETCH(foreign);  // expect: failed-call error
  clReleaseMemObject(foreign);
  clReleaseContext(other);
}

SCENARIO(a_test_provokes_each_refusal) {
  cl_mem data = filled();
  require(READ(queue, data, 1, kBytes, NULL, NULL) == CL_INVALID_VALUE);
  require(READ(queue, NULL, 0, kBytes, NULL, NULL) == CL_INVALID_MEM_OBJECT);
  require(READ(NULL, data, 0, kBytes, NULL, NULL) == CL_INVALID_COMMAND_QUEUE);
}
