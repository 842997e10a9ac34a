#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/drivers/all_opencl.h"

#define REQUIRE(condition) \
  ((condition) ? (void)0   \
               : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(99)))
#define OK(call) REQUIRE((call) == CL_SUCCESS)

typedef struct {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} Setup;

static inline int is(const char* mode, const char* name) { return strcmp(mode, name) == 0; }

/// Four calls.
static inline Setup setUp(void) {
  Setup cl;
  OK(clGetPlatformIDs(1, &cl.platform, NULL));
  OK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL));
  REQUIRE(cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL));
  REQUIRE(cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL));
  return cl;
}

static inline void tearDown(Setup cl) {
  OK(clReleaseCommandQueue(cl.queue));
  OK(clReleaseContext(cl.context));
}

static inline cl_mem makeBuffer(Setup cl, size_t size) {
  cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, size, NULL, NULL);
  REQUIRE(buffer);
  return buffer;
}
