// Kernels that follow pointers which the host has stored in memory.
#include <stdio.h>

#include "tests/cases/scenario.h"

static cl_kernel own;

static void define(const char* parameter, const char* body) {
  char source[512];
  snprintf(source, sizeof source,
           "typedef struct { global int* values; } Table;"
           "kernel void k(%s, global int* to) { size_t i = get_global_id(0); %s }",
           parameter, body);
  const char* text = source;
  cl_program made = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  if (clBuildProgram(made, 1, &device, "-cl-std=CL2.0", NULL, NULL) != 0) exit(kUnsupported);
  own = clCreateKernel(made, "k", NULL);
  clReleaseProgram(made);
  cl_mem result = filled();
  clSetKernelArg(own, 1, sizeof result, &result);
}

static void* allocate(cl_svm_mem_flags flags) {
  const int zero = 0;
  void* shared = clSVMAlloc(context, flags, kBytes, 0);
  if (shared == NULL) exit(kUnsupported);
  clEnqueueSVMMemFill(queue, shared, &zero, sizeof zero, kBytes, 0, NULL, NULL);
  clFinish(queue);
  return shared;
}

static void pointTo(void** table, void* values) {
  clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, table, sizeof *table, 0, NULL, NULL);
  *table = values;
  clEnqueueSVMUnmap(queue, table, 0, NULL, NULL);
  clSetKernelArgSVMPointer(own, 0, table);
}

static void declare(void* pointer) {
  clSetKernelExecInfo(own, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pointer, &pointer);
}

static void requireAll(int* values, int value) {
  clFinish(queue);
  clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, values, kBytes, 0, NULL, NULL);
  require(allAre(values, value));
  clEnqueueSVMUnmap(queue, values, 0, NULL, NULL);
}

#define RUN() LAUNCH(queue, own, NULL, NULL)
#define GATHER "global const Table* table", "to[i] = table->values[i];"
#define SCATTER "global const Table* table", "table->values[i] = 7;"

SCENARIO(read_through_coarse_memory) {
  define(GATHER);
  pointTo(allocate(0), allocate(0));
  RUN();  // expect: undeclared-svm-pointer warning
}

SCENARIO(read_through_fine_memory) {
  define(GATHER);
  void** table = allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER);
  *table = allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER);
  clSetKernelArgSVMPointer(own, 0, table);
  RUN();  // expect: undeclared-svm-pointer warning
}

SCENARIO(read_through_a_buffer) {
  define(GATHER);
  void* values = allocate(0);
  cl_mem table = kept(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, &values, NULL));
  clSetKernelArg(own, 0, sizeof table, &table);
  RUN();  // expect: undeclared-svm-pointer warning
}

SCENARIO(read_through_a_value) {
  define("ulong address", "to[i] = ((global int*)address)[i];");
  const cl_ulong address = (size_t)allocate(0);
  clSetKernelArg(own, 0, sizeof address, &address);
  RUN();  // expect: undeclared-svm-pointer warning
}

SCENARIO(a_write_is_not_the_hosts) {
  define(SCATTER);
  int* values = allocate(0);
  pointTo(allocate(0), values);
  RUN();  // expect: undeclared-svm-pointer error
  requireAll(values, 7);
}

SCENARIO(nor_is_one_that_a_guard_catches) {  // access
  define(SCATTER);
  int* values = allocate(0);
  pointTo(allocate(0), values);
  RUN();  // expect: undeclared-svm-pointer error
  requireAll(values, 7);
}

SCENARIO(a_later_list_replaces_the_first) {
  define(GATHER);
  int* values = allocate(0);
  pointTo(allocate(0), values);
  declare(values);
  declare(allocate(0));
  RUN();  // expect: undeclared-svm-pointer warning
}

SCENARIO(each_frame_declares_its_own) {
  define(SCATTER);
  void** table = allocate(0);
  int* frames[] = {allocate(0), allocate(0)};
  for (int frame = 0; frame < 10; frame++) {
    pointTo(table, frames[frame % 2]);
    declare(frames[frame % 2] + 5);
    RUN();
    requireAll(frames[frame % 2], 7);
  }
}

SCENARIO(a_pointer_into_its_own_allocation) {
  define(GATHER);
  void** table = allocate(0);
  allocate(0);
  pointTo(table, table + 1);
  RUN();
}

SCENARIO(a_pointer_that_the_kernel_does_not_follow) {
  define("global const Table* table", "to[i] = table->values != 0 ? 1 : 2;");
  pointTo(allocate(0), allocate(0));
  RUN();
}
