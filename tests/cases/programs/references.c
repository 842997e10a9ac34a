// Reference counts.
#include <sys/wait.h>

#include "tests/cases/scenario.h"

// After such a mistake the driver's heap is not fit for a clean-up.
#define STOP() _exit(0)

SCENARIO(released_twice) {
  cl_mem samples = BUFFER(0, NULL);
  clReleaseMemObject(samples);
  clReleaseMemObject(samples);  // expect: over-release error
  STOP();
}

SCENARIO(event_released_twice) {
  cl_event done = NULL;
  READ(queue, filled(), 0, kBytes, NULL, &done);
  clReleaseEvent(done);
  clReleaseEvent(done);  // expect: over-release error
  STOP();
}

SCENARIO(releases_to_hide_leaked_events) {
  cl_mem samples = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  cl_event done = NULL;
  for (int frame = 0; frame < 20; frame++) {
    READ(queue, samples, 0, kBytes, NULL, &done);  // expect: event-leak warning
    clWaitForEvents(1, &done);
  }
  clReleaseEvent(done);
  for (int i = 0; i < 2; i++) clReleaseMemObject(samples);  // expect: over-release error
  STOP();
}

SCENARIO(addresses_are_reused) {
  for (int i = 0; i < 200; i++) {
    cl_mem scratch = BUFFER(0, NULL);
    clRetainMemObject(scratch);
    clReleaseMemObject(scratch);
    clReleaseMemObject(scratch);
  }
}

SCENARIO(parent_goes_first_and_comes_back_through_a_query) {
  cl_mem whole = BUFFER(CL_MEM_COPY_HOST_PTR, host), part = partOf(whole, 0, kHalf), parent = NULL;
  clReleaseMemObject(whole);
  ADD(queue, part, NULL, NULL);
  clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent, NULL);
  FETCH(parent);
  clRetainMemObject(parent);
  clReleaseMemObject(parent);
}

SCENARIO(argument_released_before_the_launch) {
  cl_mem temporary = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  bindAdd(temporary);
  clReleaseMemObject(temporary);
  LAUNCH(queue, add, NULL, NULL);  // expect: use-after-release error
  STOP();
}

SCENARIO(argument_released_after_the_launch_or_replaced) {
  cl_mem temporary = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  ADD(queue, temporary, NULL, NULL);
  clReleaseMemObject(temporary);
  ADD(queue, filled(), NULL, NULL);
}

SCENARIO(used_while_a_part_keeps_it_alive) {
  cl_mem whole = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  partOf(whole, 0, kHalf);
  clReleaseMemObject(whole);
  FETCH(whole);  // expect: use-after-release warning
  FETCH(whole);
}

static void askAboutIt(cl_event event, cl_int status, void* unused) {
  (void)status, (void)unused;
  cl_command_type type = 0;
  clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
}

SCENARIO(released_event_in_its_own_callback) {
  cl_event go = newUserEvent(), done = NULL;
  READ(queue, filled(), 0, kBytes, &go, &done);
  clSetEventCallback(done, CL_COMPLETE, askAboutIt, NULL);
  clReleaseEvent(done);
  clSetUserEventStatus(go, CL_COMPLETE);
}

SCENARIO(number_that_looks_like_a_released_handle) {
  const char* source = "kernel void put(global ulong* to, ulong value) { *to = value; }";
  cl_program putter = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(putter, 0, NULL, "", NULL, NULL);
  cl_kernel put = clCreateKernel(putter, "put", NULL);
  cl_mem to = filled(), gone = BUFFER(0, NULL);
  clReleaseMemObject(gone);
  bindPair(put, to, gone);
  LAUNCH(queue, put, NULL, NULL);
}

SCENARIO(child_uses_the_parents_buffer) {
  cl_mem data = filled();
  if (fork() == 0) {
    clRetainMemObject(data);  // expect: use-after-fork warning
    clReleaseMemObject(data);
    _exit(0);
  }
  wait(NULL);
}

SCENARIO(child_only_execs) {
  cl_mem data = filled();
  if (fork() == 0) _exit(execlp("true", "true", NULL));
  wait(NULL);
  FETCH(data);
}

SCENARIO(an_early_release_is_one_mistake) {
  cl_mem whole = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  partOf(whole, 0, kHalf);
  clReleaseMemObject(whole);
  FETCH(whole);  // expect: use-after-release error
  clReleaseMemObject(whole);
  STOP();
}

SCENARIO(a_child_makes_its_own_context) {
  if (fork() == 0) {
    clCreateContext(NULL, 1, &device, NULL, NULL, NULL);  // expect: use-after-fork warning
    _exit(0);
  }
  wait(NULL);
}
