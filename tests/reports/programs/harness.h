/* Surrounds the few lines of C that each test writes: it defines work(). */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <stdlib.h>

#include "capture/include/bufscope.h"

/* Enough times for a leak to count as one. */
#define REPEAT for (int round = 0; round < 20; ++round)

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem left, right;
static cl_event event, other;
static char host[4096];

static void work(void);

static cl_mem make(const char* name) {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  cl_mem made = clCreateBuffer(context, flags, sizeof host, host, NULL);
  BUFSCOPE_NAME(made, name);
  return made;
}

int main(void) {
  cl_platform_id platform;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) return 77;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  left = make(getenv("LEFT_NAME") ? getenv("LEFT_NAME") : "left camera");
  right = make("right camera");
  work();
  clFinish(queue);
  clReleaseMemObject(left);
  clReleaseMemObject(right);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
