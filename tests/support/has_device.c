// Exits with 0 if the selected driver has a device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  return clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
         clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS;
}
