// What is never released.
#include <signal.h>

#include "tests/cases/scenario.h"

SCENARIO(event_variable_is_reused) {
  cl_mem samples = filled();
  cl_event done = NULL;
  for (int frame = 0; frame < 30; frame++) {
    READ(queue, samples, 0, kBytes, NULL, &done);  // expect: event-leak warning
    clWaitForEvents(1, &done);
  }
  clReleaseEvent(done);
}

static void releaseIt(cl_event event, cl_int status, void* unused) {
  (void)status, (void)unused;
  clReleaseEvent(event);
}

SCENARIO(events_released_in_callbacks_or_together_at_the_end) {
  cl_mem samples = filled();
  for (int frame = 0; frame < 30; frame++) {
    cl_event done = NULL;
    READ(queue, samples, 0, kBytes, NULL, &done);
    clSetEventCallback(done, CL_COMPLETE, releaseIt, NULL);
    READ(queue, samples, 0, kBytes, NULL, newEvent());
  }
}

SCENARIO(nine_are_no_pile) {
  cl_mem samples = filled();
  cl_event done = NULL;
  for (int frame = 0; frame < 9; frame++) READ(queue, samples, 0, kBytes, NULL, &done);  // expect: alive-at-exit note
}

SCENARIO(ten_are) {
  cl_mem samples = filled();
  cl_event done = NULL;
  for (int frame = 0; frame < 10; frame++) READ(queue, samples, 0, kBytes, NULL, &done);  // expect: event-leak warning
}

SCENARIO(piling_up_when_killed) {
  cl_mem samples = filled();
  cl_event done = NULL;
  for (int frame = 0; frame < 30; frame++) READ(queue, samples, 0, kBytes, NULL, &done);  // expect: event-leak warning
  raise(SIGKILL);
}

SCENARIO(cut_off_in_the_middle_of_a_batch) {
  cl_mem samples = filled();
  cl_event batch[30];
  for (int frame = 0; frame < 85; frame++) {
    READ(queue, samples, 0, kBytes, NULL, &batch[frame % 30]);
    for (int i = 0; frame % 30 == 29 && i < 30; i++) clReleaseEvent(batch[i]);
  }
  _exit(0);
}

SCENARIO(buffer_for_each_frame) {
  cl_mem input = filled();
  for (int frame = 0; frame < 16; frame++) {
    cl_mem scratch = BUFFER(0, NULL);  // expect: buffer-leak warning
    COPY(queue, input, scratch, NULL, NULL);
  }
}

SCENARIO(retained_once_more_than_released) {
  for (int frame = 0; frame < 16; frame++) {
    cl_mem scratch = BUFFER(0, NULL);  // expect: buffer-leak warning
    clRetainMemObject(scratch);
    clReleaseMemObject(scratch);
  }
}

SCENARIO(weights_are_loaded_and_kept) {
  cl_mem weights[20], result = filled();
  for (int i = 0; i < 20; i++) weights[i] = BUFFER(CL_MEM_COPY_HOST_PTR, host);  // expect: alive-at-exit note
  for (int i = 0; i < 20; i++) COPY(queue, weights[i], result, NULL, NULL);
}

SCENARIO(pool_is_emptied_at_the_end) {
  for (int frame = 0; frame < 20; frame++) ADD(queue, filled(), NULL, NULL);
}

SCENARIO(kernel_and_sampler_for_each_frame) {
  for (int frame = 0; frame < 12; frame++) {
    clCreateKernel(program, "add", NULL);  // expect: object-leak warning
    clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);  // expect: object-leak warning
  }
}

SCENARIO(queue_for_each_upload_while_the_first_stays_in_use) {
  cl_mem table = filled();
  cl_command_queue lanes[16];
  for (int i = 0; i < 16; i++) {
    lanes[i] = clCreateCommandQueue(context, device, 0, NULL);  // expect: object-leak warning
    clEnqueueWriteBuffer(lanes[i], table, CL_TRUE, 0, kBytes, host, 0, NULL, NULL);
    clEnqueueReadBuffer(lanes[0], table, CL_TRUE, 0, kBytes, otherHost, 0, NULL, NULL);
  }
}

SCENARIO(pool_that_is_cleared_and_little_used) {
  cl_mem pool[16];
  for (int i = 0; i < 16; i++) {
    pool[i] = BUFFER(0, NULL);
    clEnqueueWriteBuffer(queue, pool[i], CL_TRUE, 0, kBytes, host, 0, NULL, NULL);
  }
  COPY(queue, pool[0], pool[1], NULL, NULL);
}

SCENARIO(failed_creations_leak_nothing) {
  for (int attempt = 0; attempt < 12; attempt++) {
    cl_int status = CL_SUCCESS;
    cl_platform_id platform = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    const cl_context_properties on[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_context made = clCreateContextFromType(on, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, &status);
    if (status == CL_SUCCESS) clReleaseContext(made);
  }
}

SCENARIO(table_with_one_of_each_kernel) {
  const char* source = "#define K(n) kernel void n(global int* p) { *p = 0; }\n"
                       "K(a) K(b) K(c) K(d) K(e) K(f) K(g) K(h) K(i) K(j) K(k) K(l)";
  cl_program library = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(library, 0, NULL, "", NULL, NULL);
  for (char name[] = "a"; name[0] <= 'l'; name[0]++) clCreateKernel(library, name, NULL);
}

SCENARIO(pool_of_which_little_is_needed) {
  cl_mem pool[16];
  for (int i = 0; i < 16; i++) pool[i] = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  for (int frame = 0; frame < 9; frame++) ADD(queue, pool[frame % 3], NULL, NULL);
  _exit(0);
}
