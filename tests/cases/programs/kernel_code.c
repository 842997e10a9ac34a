// What the rules make of a kernel's code. None of its pointers is const.
#include "tests/cases/scenario.h"

static cl_kernel own;

/// k(a, b, n), with that body.
static void define(const char* body) {
  const char* source =
      "kernel void k(global int* a, global int* b, int n) { size_t i = get_global_id(0);";
  const char* pieces[] = {source, body, "}"};
  cl_program made = clCreateProgramWithSource(context, 3, pieces, NULL, NULL);
  require(clBuildProgram(made, 1, &device, "", NULL, NULL) == CL_SUCCESS);
  own = clCreateKernel(made, "k", NULL);
  clReleaseProgram(made);
}

static void bindAll(cl_mem a, cl_mem b, int n) {
  bindPair(own, a, b);
  clSetKernelArg(own, 2, sizeof n, &n);
}

static void finish(void) {
  clFinish(queue);
  clReleaseKernel(own);
}

#define RUN(on, a, b, n) (bindAll(a, b, n), LAUNCH(on, own, NULL, NULL))

SCENARIO(unwritten_input) {
  define("b[i] = n ? a[i] : 5;");
  cl_mem first = filled();
  cl_mem second = filled();
  RUN(queue, kept(BUFFER(0, NULL)), first, 0);
  FETCH(first);
  RUN(queue, kept(BUFFER(0, NULL)), first, 1);  // expect: read-before-write warning
  RUN(queue, first, second, 1);
  FETCH(second);
  finish();
}

SCENARIO(unwritten_input_of_a_benchmark) {
  define("b[i] = a[i];");
  RUN(queue, kept(BUFFER(0, NULL)), filled(), 0);  // expect: read-before-write note
  finish();
}

SCENARIO(unwritten_counter) {
  define("atomic_inc(a);");
  cl_mem count = kept(BUFFER(0, NULL));
  RUN(queue, count, filled(), 0);  // expect: read-before-write warning
  FETCH(count);
  finish();
}

SCENARIO(scratch_and_masked_input) {
  define("if (n) { a[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); b[i] = a[i]; } else if (b[i] == 7) b[i] = a[i];");
  RUN(queue, kept(BUFFER(0, NULL)), filled(), 1);
  RUN(queue, kept(BUFFER(0, NULL)), filled(), 0);
  finish();
}

SCENARIO(one_buffer_written_through_another_argument) {
  define("b[i] = 1; b[i] += a[i];");
  cl_mem data = kept(BUFFER(0, NULL));
  RUN(queue, data, data, 0);
  finish();
}

SCENARIO(flags_and_code_disagree) {
  define("if (n == 1) a[i] = 1; if (n == 2) a[i] += b[i];");
  cl_mem input = kept(BUFFER(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, host));
  cl_mem output = kept(BUFFER(CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR, host));
  RUN(queue, input, output, 0);
  RUN(queue, output, input, 1);
  RUN(queue, input, output, 1);   // expect: access-flag-ignored error
  RUN(queue, output, input, 2);  // expect: access-flag-ignored error
  finish();
}

SCENARIO(shared_input_on_two_queues) {
  define("b[i] = a[i];");
  cl_mem weights = filled();
  cl_mem first = filled();
  cl_mem second = filled();
  clFinish(queue);
  RUN(queue, weights, first, 0);
  RUN(newQueue(0), weights, second, 0);
  finish();
}

SCENARIO(same_bytes_on_two_queues) {
  define("b[i + n] = a[i];");
  cl_mem input = filled();
  cl_mem output = filled();
  clFinish(queue);
  RUN(queue, input, output, 8);
  RUN(newQueue(0), input, output, 8);  // expect: unordered-access error
  finish();
}

SCENARIO(halves_on_two_queues) {
  define("if (i < 8) b[i + n] = a[i];");
  cl_mem input = filled();
  cl_mem output = filled();
  clFinish(queue);
  RUN(queue, input, output, 0);
  RUN(newQueue(0), input, output, 8);  // expect: unordered-access warning
  finish();
}

SCENARIO(mapped_but_untouched_or_only_read) {
  define("b[i] = n ? a[i] : 5;");
  cl_mem input = filled();
  cl_mem output = filled();
  void* view = MAP(input, CL_MAP_WRITE);
  RUN(queue, input, output, 0);
  UNMAP(input, view);
  view = MAP(input, CL_MAP_READ);
  RUN(queue, input, output, 1);
  UNMAP(input, view);
  finish();
}

SCENARIO(written_under_a_read_map) {
  define("b[i] = a[i];");
  cl_mem input = filled();
  cl_mem output = filled();
  void* view = MAP(output, CL_MAP_READ);
  RUN(queue, input, output, 0);  // expect: kernel-on-mapped-buffer error
  clFinish(queue);
  UNMAP(output, view);
  finish();
}

SCENARIO(stray_bytes_outlast_a_launch_that_ignores_them) {
  define("b[i] = n ? a[i] : 5;");
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  cl_mem output = filled();
  setAll(host, 3);
  RUN(queue, input, output, 0);
  clFinish(queue);
  RUN(queue, input, output, 1);  // expect: host-write-outside-map error
  finish();
}

SCENARIO(host_writes_an_array_while_a_kernel_reads_it) {
  define("b[i] = a[i];");
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, host));
  cl_mem output = filled();
  RUN(queue, input, output, 0);
  setAll(host, 3);
  clFinish(queue);
  RUN(queue, input, output, 1);  // expect: host-write-outside-map error
  finish();
}

SCENARIO(stale_pointer_while_a_kernel_reads) {
  define("b[i] = a[i];");
  cl_mem input = filled();
  cl_mem output = filled();
  void* view = setAll(MAP(input, CL_MAP_WRITE), 1);
  UNMAP(input, view);
  clFinish(queue);
  RUN(queue, input, output, 0);
  setAll(view, 2);
  clFinish(queue);  // expect: stale-map-pointer error
  finish();
}

SCENARIO(written_through_const) {
  const char* source = "kernel void k(global const int* a) { ((global int*)a)[get_global_id(0)] += 1; }";
  cl_program made = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(made, 1, &device, "", NULL, NULL);
  own = clCreateKernel(made, "k", NULL);
  clReleaseProgram(made);
  cl_mem data = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  clSetKernelArg(own, 0, sizeof(cl_mem), &data);
  for (int i = 0; i < 2; ++i) {
    LAUNCH(queue, own, NULL, NULL);
    clFinish(queue);
  }
  require(holds(data, 2));
  finish();
}

/// Its test of a driver's macro keeps it unknown.
SCENARIO(unknown_code_gives_no_warning) {
  define("\n#ifdef __clang__\n#endif\n b[i] = a[i];");
  cl_mem weights = filled();
  cl_mem first = filled();
  cl_mem second = filled();
  void* view = MAP(weights, CL_MAP_READ);
  RUN(queue, weights, first, 0);
  cl_command_queue other = newQueue(0);
  RUN(other, weights, second, 0);
  clFinish(other);
  UNMAP(weights, view);
  finish();
}
