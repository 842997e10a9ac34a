// What costs time. speed_test.cpp holds the look-alikes to their silence, and runs the last
// scenario on a driver that is slow.
#include "tests/cases/scenario.h"

enum { kLarge = 1 << 20 };

static cl_mem large(cl_mem_flags flags) { return kept(clCreateBuffer(context, flags, kLarge, NULL, NULL)); }
static char table[kLarge];
#define UPLOAD(data) clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, kLarge, table, 0, NULL, NULL)

SCENARIO(table_uploaded_in_each_frame) {
  cl_mem weights = large(CL_MEM_READ_ONLY), result = filled();
  for (int frame = 0; frame < 20; frame++) {
    UPLOAD(weights);  // expect: redundant-transfer note
    COPY(queue, weights, result, NULL, NULL);
  }
}

SCENARIO(one_byte_of_the_table_changes) {
  cl_mem weights = large(CL_MEM_READ_ONLY);
  for (int frame = 0; frame < 20; frame++) {
    table[kLarge / 3] = (char)frame;
    UPLOAD(weights);
  }
}

SCENARIO(upload_resets_what_a_kernel_wrote) {
  cl_mem sums = large(0);
  for (int frame = 0; frame < 20; frame++) {
    UPLOAD(sums);
    ADD(queue, sums, NULL, NULL);
  }
}

SCENARIO(scratch_made_for_each_frame) {
  for (int frame = 0; frame < 20; frame++)
    clReleaseMemObject(clCreateBuffer(context, 0, kLarge, NULL, NULL));  // expect: created-in-loop note
}

SCENARIO(a_pool_and_buffers_that_grow) {
  for (int slot = 0; slot < 20; slot++) large(0);
  for (int level = 0; level < 20; level++)
    clReleaseMemObject(clCreateBuffer(context, 0, kLarge + level, NULL, NULL));
}

SCENARIO(reads_that_should_not_block) {
  const char* source =
      "kernel void churn(global int* data) { int x = *data;"
      "  for (int i = 0; i < 2000000; i++) x = x * 1664525 + (x >> 7) + i;"
      "  *data = x; }";
  cl_program slow = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(slow, 0, NULL, "", NULL, NULL);
  cl_kernel churn = clCreateKernel(slow, "churn", NULL);
  cl_mem data = filled();
  clSetKernelArg(churn, 0, sizeof data, &data);
  for (int frame = 0; frame < 20; frame++) {
    clEnqueueTask(queue, churn, 0, NULL, NULL);
    READ(queue, data, 0, kBytes, NULL, NULL);
    clFinish(queue);
  }
  clReleaseKernel(churn);
  clReleaseProgram(slow);
}

static cl_event manyEvents[3000];

static void keepEvents(int batch) {
  cl_mem data = filled();
  for (int step = 0; step < 3000; step++) {
    ADD(queue, data, NULL, &manyEvents[step]);
    if (step % 50 == 49) clFinish(queue);
    for (int i = 0; step % batch == batch - 1 && i < batch; i++)
      clReleaseEvent(manyEvents[step - i]);
  }
}

SCENARIO(events_are_kept_to_the_end) { keepEvents(3000); }
SCENARIO(events_are_released_in_batches) { keepEvents(1500); }

static void fillAhead(int batch, cl_event* gate) {
  enum { kHeavy = 4 << 20 };
  cl_mem data = kept(clCreateBuffer(context, 0, kHeavy, NULL, NULL));
  for (int step = 1; step <= 1200; step++) {
    clEnqueueFillBuffer(queue, data, &step, sizeof step, 0, kHeavy, countOf(gate), gate, NULL);
    clFlush(queue);
    if (step % batch == 0) clFinish(queue);
  }
}

SCENARIO(the_host_runs_ahead) { fillAhead(2000, NULL); }
SCENARIO(the_host_waits_now_and_then) { fillAhead(100, NULL); }

SCENARIO(a_user_event_holds_a_batch_back) {
  cl_event gate = newUserEvent();
  fillAhead(2000, &gate);
  clSetUserEventStatus(gate, CL_COMPLETE);
}
