// A stand-in for a driver that can run the lidar example, since Mesa's crashes under qemu-arm. It
// has the example's two kernels written in C. Memory is shared, and commands finish at once.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/drivers/all_opencl.h"
#include "tests/drivers/answers.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct Thing {
  cl_uint count;
  size_t size;
  char* bytes;
  char name[16];
  struct Thing* arguments[2];
} Thing;

static Thing platform, device;

static void* make(size_t size, void* host, cl_int* status) {
  Thing* thing = calloc(1, sizeof *thing + size);
  *thing = (Thing){1, size, host != NULL ? host : (char*)(thing + 1)};
  if (status) *status = CL_SUCCESS;
  return thing;
}

static cl_int complete(cl_event* event) {
  if (event) *event = make(0, NULL, NULL);
  return CL_SUCCESS;
}

#define COUNTED(Name, type)                   \
  cl_int clRetain##Name(type it) {            \
    ++((Thing*)it)->count;                    \
    return CL_SUCCESS;                        \
  }                                           \
  cl_int clRelease##Name(type it) {           \
    if (--((Thing*)it)->count == 0) free(it); \
    return CL_SUCCESS;                        \
  }
COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* list, cl_uint* count) {
  if (list) *list = (cl_platform_id)&platform;
  if (count) *count = 1;
  return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id owner, cl_device_type type, cl_uint room, cl_device_id* list,
                      cl_uint* count) {
  if (list) *list = (cl_device_id)&device;
  if (count) *count = 1;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id owner, INFO) { return ANSWER_TEXT("Stand-in"); }

cl_int clGetDeviceInfo(cl_device_id subject, INFO) {
  if (name == CL_DEVICE_PLATFORM) return ANSWER(void*, &platform);
  if (name == CL_DEVICE_VERSION) return ANSWER_TEXT("OpenCL 1.2 stand-in");
  return name == CL_DEVICE_NAME ? ANSWER_TEXT("Stand-in device") : CL_INVALID_VALUE;
}

cl_int clGetContextInfo(cl_context context, INFO) {
  return name == CL_CONTEXT_DEVICES ? ANSWER(void*, &device) : CL_INVALID_VALUE;
}

cl_int clGetMemObjectInfo(cl_mem memory, INFO) {
  if (name == CL_MEM_TYPE) return ANSWER(cl_uint, CL_MEM_OBJECT_BUFFER);
  return name == CL_MEM_SIZE ? ANSWER(size_t, ((Thing*)memory)->size) : CL_INVALID_VALUE;
}

cl_int clGetKernelInfo(cl_kernel kernel, INFO) {
  return name == CL_KERNEL_FUNCTION_NAME ? ANSWER_TEXT(((Thing*)kernel)->name) : CL_INVALID_VALUE;
}

cl_int clGetEventInfo(cl_event event, INFO) {
  return name == CL_EVENT_COMMAND_EXECUTION_STATUS ? ANSWER(cl_int, CL_COMPLETE) : CL_INVALID_VALUE;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return make(0, NULL, status);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id on,
                                      cl_command_queue_properties properties, cl_int* status) {
  return make(0, NULL, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  Thing* made = make(size, (flags & CL_MEM_USE_HOST_PTR) != 0 ? host : NULL, status);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) memcpy(made + 1, host, size);
  return (cl_mem)made;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** sources,
                                     const size_t* lengths, cl_int* status) {
  return make(0, NULL, status);
}

static size_t columns;

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  const char* value = options != NULL ? strchr(options, '=') : NULL;
  if (value == NULL) return CL_BUILD_PROGRAM_FAILURE;
  columns = strtoul(value + 1, NULL, 10);
  return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  Thing* kernel = make(0, NULL, status);
  strncpy(kernel->name, name, sizeof kernel->name - 1);
  return (cl_kernel)kernel;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  ((Thing*)kernel)->arguments[index] = *(Thing* const*)value;
  return CL_SUCCESS;
}

static void assemble(cl_float2* scan, size_t count) {
  for (cl_float2* hit = scan; hit < scan + count; ++hit)
    *hit = (cl_float2){{hit->s[0] * cosf(hit->s[1]), hit->s[0] * sinf(hit->s[1])}};
}

static void collate(const cl_float2* scan, float* clearance, size_t lanes, size_t beams) {
  for (size_t cell = 0; cell < lanes * beams; ++cell) {
    const float left = 0.1F * ((float)(cell % lanes) - (float)lanes / 2);
    const cl_float2* beam = scan + cell / lanes * columns;
    clearance[cell] = INFINITY;
    for (const cl_float2* point = beam; point < beam + columns; ++point)
      if (point->s[1] >= left && point->s[1] < left + 0.1F)
        clearance[cell] = fminf(clearance[cell], point->s[0]);
  }
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* size, const size_t* group,
                              WAITS) {
  const Thing* launched = (Thing*)kernel;
  cl_float2* scan = (cl_float2*)launched->arguments[0]->bytes;
  if (strcmp(launched->name, "assemble") == 0)
    assemble(scan, size[0]);
  else
    collate(scan, (float*)launched->arguments[1]->bytes, size[0], size[1]);
  return complete(event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, WAITS, cl_int* status) {
  complete(event);
  if (status) *status = CL_SUCCESS;
  return ((Thing*)memory)->bytes + offset;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* mapped, WAITS) {
  return complete(event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                           size_t size, void* host, WAITS) {
  memmove(host, ((Thing*)memory)->bytes + offset, size);
  return complete(event);
}

cl_int clSetEventCallback(cl_event event, cl_int status, void (*function)(cl_event, cl_int, void*),
                          void* data) {
  function(event, CL_COMPLETE, data);
  return CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, WAITS) { return complete(event); }
cl_event clCreateUserEvent(cl_context context, cl_int* status) { return make(0, NULL, status); }
cl_int clSetUserEventStatus(cl_event event, cl_int status) { return CL_SUCCESS; }
cl_int clWaitForEvents(cl_uint count, const cl_event* events) { return CL_SUCCESS; }
cl_int clFlush(cl_command_queue queue) { return CL_SUCCESS; }
cl_int clFinish(cl_command_queue queue) { return CL_SUCCESS; }
