#pragma once

#include "tests/capture/programs/common.h"

/// work() calls each of these once.
#define WORK_FUNCTIONS(X)  \
  X(clGetPlatformIDs)      \
  X(clGetDeviceIDs)        \
  X(clCreateContext)       \
  X(clCreateCommandQueue)  \
  X(clCreateBuffer)        \
  X(clEnqueueWriteBuffer)  \
  X(clEnqueueReadBuffer)   \
  X(clFinish)              \
  X(clReleaseMemObject)    \
  X(clReleaseCommandQueue) \
  X(clReleaseContext)

static inline void work(const cl_icd_dispatch* cl) {
  cl_platform_id platform;
  cl_device_id device;
  int value = 42;
  int copy = 0;
  if (cl->clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) exit(3);
  OK(cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = cl->clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = cl->clCreateBuffer(context, 0, sizeof value, NULL, NULL);
  OK(cl->clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  OK(cl->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof copy, &copy, 0, NULL, NULL));
  OK(cl->clFinish(queue));
  OK(cl->clReleaseMemObject(buffer));
  OK(cl->clReleaseCommandQueue(queue));
  OK(cl->clReleaseContext(context));
  printf("read %d\n", copy);
  fflush(stdout);
}
