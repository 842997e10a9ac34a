// A preloaded library of the user's own. It wraps a few functions and is not linked to the rest.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#include "tests/drivers/all_opencl.h"

#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  puts("the user's library saw a context");
  return NEXT(clCreateContext)(properties, count, devices, notify, data, status);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* value,
                               size_t* sizeOut) {
  return NEXT(clGetEventProfilingInfo)(event, name, room, value, sizeOut);
}
