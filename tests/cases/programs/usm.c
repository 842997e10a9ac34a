// Intel's unified shared memory. These run on Intel's CPU runtime.
#include "tests/cases/scenario.h"
// After the choice of version.
#include <CL/cl_ext.h>

static void* functionNamed(const char* name) {
  cl_platform_id platform = NULL;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  void* function = clGetExtensionFunctionAddressForPlatform(platform, name);
  if (function == NULL) exit(kUnsupported);
  return function;
}

#define USM(name) ((__typeof__(&name##INTEL))functionNamed(#name "INTEL"))
#define ON_DEVICE(owner) USM(clDeviceMemAlloc)(owner, device, NULL, kBytes, 0, NULL)
#define ADD_USM(on, data) (bindPointer(data), LAUNCH(on, add, NULL, NULL))
#define FREE(data) USM(clMemFree)(context, data)

static void bindPointer(const void* pointer) {
  const int amount = 1;
  USM(clSetKernelArgMemPointer)(add, 0, pointer);
  clSetKernelArg(add, 1, sizeof amount, &amount);
}

static int* usmHolding(int value) {
  int* data = ON_DEVICE(context);
  USM(clEnqueueMemFill)(queue, data, &value, sizeof value, kBytes, 0, NULL, NULL);
  clFinish(queue);
  return data;
}

SCENARIO(eachKindInTurn) {
  int* onHost = setAll(USM(clHostMemAlloc)(context, NULL, kBytes, 0, NULL), 1);
  int* shared = USM(clSharedMemAlloc)(context, device, NULL, kBytes, 0, NULL);
  int* onDevice = ON_DEVICE(context);
  ADD_USM(queue, onHost);
  USM(clEnqueueMemcpy)(queue, CL_FALSE, onDevice, onHost, kBytes, 0, NULL, NULL);
  ADD_USM(queue, onDevice);
  USM(clEnqueueMemcpy)(queue, CL_TRUE, shared, onDevice, kBytes, 0, NULL, NULL);
  require(allAre(shared, 3));
  USM(clEnqueueMigrateMem)(queue, setAll(shared, 8), kBytes, 0, 0, NULL, NULL);
  ADD_USM(queue, shared);
  USM(clEnqueueMemcpy)(queue, CL_FALSE, host, shared, kBytes, 0, NULL, NULL);
  clFinish(queue);
  require(allAre(host, 9));
  FREE(onHost);
  FREE(shared);
  FREE(onDevice);
}

SCENARIO(freedUnderKernel) {
  int* data = usmHolding(1);
  ADD_USM(queue, data + 16);
  FREE(data);  // expect: freed-in-flight error
}

SCENARIO(blockingFreeWaits) {
  int* data = usmHolding(1);
  ADD_USM(queue, data + 16);
  require(USM(clMemBlockingFree)(context, data) == CL_SUCCESS);
}

SCENARIO(freedUnderIndirectAccess) {
  int* data = usmHolding(1);
  const cl_bool yes = CL_TRUE;
  clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes);
  ADD(queue, filled(), NULL, NULL);
  FREE(data);  // expect: freed-in-flight warning
}

SCENARIO(freedBesideOtherKernel) {
  int* data = usmHolding(1);
  const cl_bool yes = CL_TRUE;
  clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, sizeof yes, &yes);
  ADD(queue, filled(), NULL, NULL);
  FREE(data);
}

SCENARIO(freedThroughAnotherContext) {
  cl_context second = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  int* data = ON_DEVICE(second);
  if (FREE(data) != CL_SUCCESS)  // expect: wrong-owner error
    USM(clMemFree)(second, data);
  clReleaseContext(second);
}

SCENARIO(copyRacesFill) {
  int* data = usmHolding(1);
  const int two = 2;
  cl_command_queue other = newQueue(0);
  USM(clEnqueueMemFill)(other, data, &two, sizeof two, kBytes, 0, NULL, NULL);
  // clang-format off
  USM(clEnqueueMemcpy)(queue, CL_TRUE, host, data, kBytes, 0, NULL, NULL);  // expect: unordered-access error
  // clang-format on
  clFinish(other);
  FREE(data);
}
