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
