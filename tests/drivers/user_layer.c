// A loader layer of the user's own, which says when it sees a buffer made.
#include <stdio.h>
#include <string.h>

#include "tests/drivers/all_opencl.h"

static cl_icd_dispatch own;
static const cl_icd_dispatch* next;

static cl_mem createBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                           cl_int* status) {
  puts("the user's layer saw a buffer");
  return next->clCreateBuffer(context, flags, size, host, status);
}

cl_int clGetLayerInfo(cl_uint name, size_t room, void* value, size_t* sizeOut) {
  const cl_uint layerApiVersion = 0x4240;
  const cl_uint version = 100;
  if (name != layerApiVersion || (value && room < sizeof version)) return CL_INVALID_VALUE;
  if (value) memcpy(value, &version, sizeof version);
  if (sizeOut) *sizeOut = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries,
                   const cl_icd_dispatch** table) {
  const cl_uint known = sizeof own / sizeof(void*);
  next = target;
  own.clCreateBuffer = createBuffer;
  *ownEntries = entries < known ? entries : known;
  *table = &own;
  return CL_SUCCESS;
}
