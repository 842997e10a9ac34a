// Shared virtual memory: both grains, frees, owners, and buffers over it.
#include "tests/cases/scenario.h"

static int* allocate(cl_context owner, cl_svm_mem_flags flags) {
  int* shared = clSVMAlloc(owner, flags, kBytes, 0);
  if (shared == NULL) exit(kUnsupported);
  return shared;
}

static void bindPointer(const void* pointer) {
  const int amount = 1;
  clSetKernelArgSVMPointer(add, 0, pointer);
  clSetKernelArg(add, 1, sizeof amount, &amount);
}

#define FINE CL_MEM_SVM_FINE_GRAIN_BUFFER
#define MAP_SVM(data, flags) clEnqueueSVMMap(queue, CL_TRUE, flags, data, kBytes, 0, NULL, NULL)
#define UNMAP_SVM(data) clEnqueueSVMUnmap(queue, data, 0, NULL, NULL)
#define ADD_SVM(on, data) (bindPointer(data), LAUNCH(on, add, NULL, NULL))

static int* svmHolding(cl_svm_mem_flags flags, int value) {
  int* shared = allocate(context, flags);
  clEnqueueSVMMemFill(queue, shared, &value, sizeof value, kBytes, 0, NULL, NULL);
  clFinish(queue);
  return shared;
}

static void finishAndFree(void* shared) {
  clFinish(queue);
  clSVMFree(context, shared);
}

static void declare(cl_kernel kernel, void* pointer) {
  clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pointer, &pointer);
}

SCENARIO(framesThroughMaps) {
  int* shared = allocate(context, 0);
  for (int frame = 0; frame < 8; frame++) {
    MAP_SVM(shared, CL_MAP_WRITE_INVALIDATE_REGION);
    setAll(shared, frame);
    UNMAP_SVM(shared);
    ADD_SVM(queue, shared);
    MAP_SVM(shared, CL_MAP_READ);
    require(allAre(shared, frame + 1));
    UNMAP_SVM(shared);
  }
  finishAndFree(shared);
}

SCENARIO(writtenBetweenFrames) {
  int* shared = svmHolding(0, 1);
  ADD_SVM(queue, shared);
  clFinish(queue);
  setAll(shared, 7);
  ADD_SVM(queue, shared);  // expect: host-write-outside-map error
  finishAndFree(shared);
}

SCENARIO(writtenAndCopied) {
  int* shared = allocate(context, 0);
  memset(shared, 7, kBytes);
  // clang-format off
  clEnqueueSVMMemcpy(queue, CL_TRUE, host, shared, kBytes, 0, NULL, NULL);  // expect: host-write-outside-map error
  // clang-format on
  finishAndFree(shared);
}

SCENARIO(storeIsCaught) {  // access
  int* shared = svmHolding(0, 1);
  shared[kCount / 2] = 7;  // expect: host-write-outside-map error
  ADD_SVM(queue, shared);
  finishAndFree(shared);
}

SCENARIO(loadIsCaught) {  // access
  int* shared = svmHolding(0, 1);
  clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, kBytes, 0, NULL, NULL);
  UNMAP_SVM(shared);
  ADD_SVM(queue, shared + kCount / 4);
  clFinish(queue);
  require(shared[kCount / 2] == 2);  // expect: host-read-outside-map error
  finishAndFree(shared);
}

SCENARIO(writtenThroughReadMap) {
  int* shared = svmHolding(0, 1);
  MAP_SVM(shared, CL_MAP_READ);  // expect: write-through-read-map error
  setAll(shared, 2);
  UNMAP_SVM(shared);
  finishAndFree(shared);
}

SCENARIO(copiesNeedNoMap) {
  int* first = allocate(context, 0);
  int* second = allocate(context, 0);
  clEnqueueSVMMemcpy(queue, CL_FALSE, first, setAll(host, 4), kBytes, 0, NULL, NULL);
  ADD_SVM(queue, first);
  clEnqueueSVMMemcpy(queue, CL_FALSE, second, first, kBytes, 0, NULL, NULL);
  clEnqueueSVMMigrateMem(queue, 1, (const void**)&second, NULL, 0, 0, NULL, NULL);
  clEnqueueSVMMemcpy(queue, CL_TRUE, otherHost, second, kBytes, 0, NULL, NULL);
  require(allAre(otherHost, 5));
  finishAndFree(first);
  finishAndFree(second);
}

SCENARIO(readIntoMappedSvm) {
  int* shared = allocate(context, 0);
  MAP_SVM(shared, CL_MAP_WRITE);
  clEnqueueReadBuffer(queue, holding(3), CL_TRUE, 0, kBytes, shared, 0, NULL, NULL);
  UNMAP_SVM(shared);
  clSetKernelArgSVMPointer(copy, 0, shared);
  cl_mem result = filled();
  clSetKernelArg(copy, 1, sizeof result, &result);
  LAUNCH(queue, copy, NULL, NULL);
  require(holds(result, 3));
  finishAndFree(shared);
}

SCENARIO(fineGrainNeedsNoMap) {
  int* shared = setAll(allocate(context, FINE), 1);
  ADD_SVM(queue, shared);
  clFinish(queue);
  require(allAre(shared, 2));
  MAP_SVM(shared, CL_MAP_READ);
  MAP_SVM(shared, CL_MAP_WRITE);
  ADD_SVM(queue, setAll(shared, 5));
  finishAndFree(shared);
}

SCENARIO(interiorPointerWhileMapped) {
  int* shared = svmHolding(0, 1);
  MAP_SVM(shared, CL_MAP_WRITE);
  ADD_SVM(queue, shared + kCount / 2);  // expect: kernel-on-mapped-buffer error
  UNMAP_SVM(shared);
  finishAndFree(shared);
}

SCENARIO(declaredWhileMapped) {
  int* shared = svmHolding(0, 1);
  MAP_SVM(shared, CL_MAP_WRITE);
  declare(add, shared + 1);
  ADD(queue, filled(), NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP_SVM(shared);
  finishAndFree(shared);
}

SCENARIO(declarationIsReplaced) {
  int* first = svmHolding(0, 1);
  int* second = svmHolding(0, 1);
  declare(add, first);
  declare(add, second);
  ADD(queue, filled(), NULL, NULL);
  clSVMFree(context, first);
  finishAndFree(second);
}

SCENARIO(unmapOfAnotherPointer) {
  int* shared = svmHolding(0, 1);
  MAP_SVM(shared, CL_MAP_READ);
  UNMAP_SVM(shared + 16);  // expect: bad-unmap error
  finishAndFree(shared);
}

SCENARIO(halvesOnTwoQueues) {
  int* shared = svmHolding(0, 1);
  cl_command_queue other = newQueue(0);
  ADD_SVM(queue, shared);
  ADD_SVM(other, shared + kWork);
  clFinish(other);
  finishAndFree(shared);
}

SCENARIO(freedBeforeItsUnmap) {
  int* shared = svmHolding(0, 1);
  MAP_SVM(shared, CL_MAP_READ);
  UNMAP_SVM(shared);
  usleep(50000);
  clSVMFree(context, shared);  // expect: freed-in-flight error
}

SCENARIO(declaredAndFreed) {
  int* shared = svmHolding(FINE, 1);
  declare(add, shared);
  ADD(queue, filled(), NULL, NULL);
  clSVMFree(context, shared);  // expect: freed-in-flight error
}

SCENARIO(declaredOnceAndAddressReused) {
  int* old = svmHolding(0, 1);
  declare(add, old);
  finishAndFree(old);
  int* shared = svmHolding(0, 1);
  MAP_SVM(shared, CL_MAP_WRITE);
  ADD(queue, filled(), NULL, NULL);
  clFinish(queue);
  UNMAP_SVM(shared);
  finishAndFree(shared);
}

SCENARIO(usedWhileItsFreeIsHeldBack) {
  void* shared = svmHolding(0, 1);
  cl_command_queue other = newQueue(0);
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueSVMFree(other, 1, &shared, NULL, NULL, 1, &gate, NULL);
  ADD_SVM(queue, shared);
  clFinish(queue);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(other);
  clReleaseEvent(gate);
}

SCENARIO(freedAsTheHostSideOfARead) {
  int* shared = allocate(context, FINE);
  clEnqueueReadBuffer(queue, filled(), CL_FALSE, 0, kBytes, shared, 0, NULL, NULL);
  clFlush(queue);
  usleep(200000);
  clSVMFree(context, shared);  // expect: freed-in-flight error
}

SCENARIO(freeOnAnotherQueue) {
  void* shared = svmHolding(0, 1);
  ADD_SVM(queue, shared);
  usleep(200000);
  // clang-format off
  clEnqueueSVMFree(newQueue(0), 1, &shared, NULL, NULL, 0, NULL, NULL);  // expect: freed-in-flight error
  // clang-format on
}

SCENARIO(freeWaitsForEvent) {
  void* shared = svmHolding(0, 1);
  cl_event* done = newEvent();
  bindPointer(shared);
  LAUNCH(queue, add, NULL, done);
  clFlush(queue);
  clEnqueueSVMFree(newQueue(0), 1, &shared, NULL, NULL, 1, done, NULL);
}

static void CL_CALLBACK freeAll(cl_command_queue on, cl_uint count, void** pointers, void* unused) {
  (void)on, (void)unused;
  for (cl_uint i = 0; i < count; i++) clSVMFree(context, pointers[i]);
}

SCENARIO(freedInCallback) {
  void* shared = svmHolding(0, 1);
  ADD_SVM(queue, shared);
  clEnqueueSVMFree(queue, 1, &shared, freeAll, NULL, 0, NULL, NULL);
}

// As the SVM allocator of opencl.hpp does.
SCENARIO(freedWhileMapped) {
  for (int round = 0; round < 12; round++) {
    int* shared = allocate(context, 0);
    MAP_SVM(shared, CL_MAP_READ | CL_MAP_WRITE);
    clSVMFree(context, setAll(shared, round));
  }
  clSVMFree(context, NULL);
}

SCENARIO(argumentOutlivesIt) {
  int* shared = svmHolding(0, 1);
  bindPointer(shared + kCount / 4);
  clSVMFree(context, shared);
  LAUNCH(queue, add, NULL, NULL);  // expect: use-after-release error
}

SCENARIO(freedTwice) {
  int* shared = svmHolding(0, 1);
  clSVMFree(context, shared);
  clSVMFree(context, shared);  // expect: over-release error
}

SCENARIO(freedByInteriorPointer) {
  int* shared = svmHolding(0, 1);
  clSVMFree(context, shared + 64);  // expect: over-release error
}

SCENARIO(usedThroughAnotherContext) {
  cl_context second = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  int* shared = allocate(second, 0);
  MAP_SVM(shared, CL_MAP_WRITE);  // expect: wrong-owner error
  clFinish(queue);
  clSVMFree(second, shared);
  clReleaseContext(second);
}

SCENARIO(leaksInEachFrame) {
  for (int frame = 0; frame < 16; frame++) {
    int* shared = clSVMAlloc(context, FINE, kBytes, 0);  // expect: buffer-leak warning
    if (shared == NULL) exit(kUnsupported);
    ADD_SVM(queue, setAll(shared, 0));
  }
}

SCENARIO(bufferOverSvm) {
  int* shared = svmHolding(0, 1);
  cl_mem over = BUFFER(CL_MEM_USE_HOST_PTR, shared);
  UNMAP(over, setAll(MAP(over, CL_MAP_WRITE), 4));
  ADD_SVM(queue, shared);
  ADD(queue, over, NULL, NULL);
  MAP_SVM(shared, CL_MAP_READ);
  require(allAre(shared, 6));
  UNMAP_SVM(shared);
  clFinish(queue);
  clReleaseMemObject(over);
  finishAndFree(shared);
}

SCENARIO(bufferOverMappedSvm) {
  int* shared = svmHolding(0, 1);
  cl_mem over = BUFFER(CL_MEM_USE_HOST_PTR, shared);
  MAP_SVM(shared, CL_MAP_WRITE);
  ADD(queue, over, NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP_SVM(shared);
  clFinish(queue);
  clReleaseMemObject(over);
  finishAndFree(shared);
}

SCENARIO(freedBeforeTheBufferOverIt) {
  int* shared = svmHolding(0, 1);
  cl_mem over = BUFFER(CL_MEM_USE_HOST_PTR, shared);
  clSVMFree(context, shared);  // expect: host-memory-freed error
  clReleaseMemObject(over);
}
