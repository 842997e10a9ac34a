// A stand-in for a vendor's extensions that bufscope does not know, as a loader layer.
#include <string.h>

#include "tests/drivers/all_opencl.h"

static cl_icd_dispatch own;
static const cl_icd_dispatch* next;

static cl_int hint(cl_command_queue queue) { return queue ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE; }

static cl_int clear(cl_command_queue queue, cl_mem buffer, size_t size, cl_uint count,
                    const cl_event* waits) {
  const int zero = 0;
  return next->clEnqueueFillBuffer(queue, buffer, &zero, sizeof zero, 0, size, count, waits, NULL);
}

static void* findFunction(cl_platform_id platform, const char* name) {
  if (strstr(name, "QueueHintSTANDIN")) return hint;
  if (strcmp(name, "clEnqueueClearSTANDIN") == 0) return clear;
  return next->clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_int clGetLayerInfo(cl_uint name, size_t room, void* value, size_t* sizeOut) {
  const cl_uint layerApiVersion = 0x4240;
  if (name != layerApiVersion || (value && room < sizeof(cl_uint))) return CL_INVALID_VALUE;
  if (value) *(cl_uint*)value = 100;
  if (sizeOut) *sizeOut = sizeof(cl_uint);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries,
                   const cl_icd_dispatch** table) {
  next = target;
  own.clGetExtensionFunctionAddressForPlatform = findFunction;
  *ownEntries = entries < sizeof own / sizeof(void*) ? entries : sizeof own / sizeof(void*);
  *table = &own;
  return CL_SUCCESS;
}
