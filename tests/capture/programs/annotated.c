/* Built as C89 and as C++. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

#include "bufscope.h"

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_mem buffer;
  errno = 77;
  BUFSCOPE_FRAME(); /* Before OpenCL has loaded any layer. */
  printf("errno %d\n", errno);
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  buffer = clCreateBuffer(context, 0, 64, NULL, NULL);
  BUFSCOPE_NAME(buffer, "left camera");
  BUFSCOPE_FRAME();
  clReleaseMemObject(buffer);
  return clReleaseContext(context);
}
