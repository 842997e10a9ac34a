// Does what its arguments say, in order, so that a test decides when each thing happens:
//   make      makes a buffer               release   releases it
//   calls N   makes N calls                exit N    exits
//   noise N   prints N random letters      say TEXT  prints a line
//   touch F   creates the file F           await F   waits until F exists
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/drivers/all_opencl.h"

static cl_context context;
static cl_mem buffer;

static __attribute__((noinline)) void allocate(size_t size) {
  buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

static __attribute__((noinline)) void makeBuffer(void) {
  allocate(4096);
  if (buffer == NULL) abort();
}

static void makeCalls(long count) {
  size_t size = 0;
  for (long i = 0; i < count; ++i)
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
}

static void makeNoise(long count) {
  for (long i = 1; i <= count; ++i) putchar(i % 80 == 0 ? '\n' : '!' + (int)(random() % 90));
}

static void obeyWith(const char* word, const char* value) {
  const long number = strtol(value, NULL, 10);
  if (strcmp(word, "calls") == 0) makeCalls(number);
  if (strcmp(word, "noise") == 0) makeNoise(number);
  if (strcmp(word, "say") == 0) puts(value);
  if (strcmp(word, "touch") == 0) close(creat(value, 0600));
  if (strcmp(word, "exit") == 0) exit((int)number);
  while (strcmp(word, "await") == 0 && access(value, F_OK) != 0) usleep(2000);
}

int main(int argc, char** argv) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) return 99;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  for (int i = 1; i < argc; ++i) {
    const char* word = argv[i];
    if (strcmp(word, "make") == 0)
      makeBuffer();
    else if (strcmp(word, "release") == 0)
      clReleaseMemObject(buffer);
    else if (++i < argc)
      obeyWith(word, argv[i]);
    fflush(stdout);
  }
  clReleaseContext(context);
  return 0;
}
