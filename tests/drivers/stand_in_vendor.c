// A stand-in for a vendor's library such as libmali.so: no ICD loader and no layers, and it calls
// its own exported functions, also from a thread of its own. Commands finish as they are enqueued.
// With STAND_IN_PROTECTED set, it claims protected memory, on which profiling is not allowed.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/drivers/all_opencl.h"
#include "tests/drivers/answers.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct {
  atomic_uint count;
  cl_ulong properties;
  cl_ulong time;
  size_t size;
  char* bytes;
  int destructorCount;
  struct {
    void (*function)(cl_mem, void*);
    void* data;
  } destructors[4];
} Object;

static Object platform, device;

static void* make(cl_ulong properties, size_t size, cl_int* status) {
  Object* object = calloc(1, sizeof *object + size);
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  object->count = 1;
  object->properties = properties;
  object->time = now.tv_sec * 1000000000ULL + now.tv_nsec;
  object->size = size;
  object->bytes = (char*)(object + 1);
  if (status) *status = CL_SUCCESS;
  return object;
}

static cl_int retain(void* handle) {
  ++((Object*)handle)->count;
  return CL_SUCCESS;
}

static cl_int release(void* handle) {
  Object* object = handle;
  if (--object->count > 0) return CL_SUCCESS;
  for (int i = object->destructorCount; i-- > 0;)
    object->destructors[i].function(handle, object->destructors[i].data);
  free(object);
  return CL_SUCCESS;
}

static cl_int complete(cl_command_queue queue, cl_event* event) {
  if (event) *event = make(((Object*)queue)->properties, 0, NULL);
  return CL_SUCCESS;
}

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
  if (name == CL_DEVICE_NAME) return ANSWER_TEXT("Stand-in device");
  if (name == CL_DEVICE_VERSION) return ANSWER_TEXT("OpenCL 1.2 stand-in");
  if (name != CL_DEVICE_EXTENSIONS) return CL_INVALID_VALUE;
  return ANSWER_TEXT(getenv("STAND_IN_PROTECTED") ? "cl_arm_import_memory_protected"
                                                  : "cl_arm_import_memory");
}

cl_int clGetContextInfo(cl_context context, INFO) {
  return name == CL_CONTEXT_DEVICES ? ANSWER(void*, &device) : CL_INVALID_VALUE;
}

cl_int clGetMemObjectInfo(cl_mem memory, INFO) {
  if (name == CL_MEM_TYPE) return ANSWER(cl_uint, CL_MEM_OBJECT_BUFFER);
  if (name == CL_MEM_SIZE) return ANSWER(size_t, ((Object*)memory)->size);
  if (name == CL_MEM_REFERENCE_COUNT) return ANSWER(cl_uint, ((Object*)memory)->count);
  return CL_INVALID_VALUE;
}

cl_int clGetEventProfilingInfo(cl_event event, INFO) {
  const Object* object = (Object*)event;
  return object->properties & CL_QUEUE_PROFILING_ENABLE ? ANSWER(cl_ulong, object->time)
                                                        : CL_PROFILING_INFO_NOT_AVAILABLE;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return make(0, 0, status);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id on,
                                      cl_command_queue_properties properties, cl_int* status) {
  return make(properties, 0, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  return make(0, size, status);
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) { return make(0, 0, status); }
cl_int clSetUserEventStatus(cl_event event, cl_int status) { return CL_SUCCESS; }
cl_int clRetainMemObject(cl_mem memory) { return retain(memory); }
cl_int clRetainEvent(cl_event event) { return retain(event); }
cl_int clReleaseMemObject(cl_mem memory) { return release(memory); }
cl_int clReleaseEvent(cl_event event) { return release(event); }
cl_int clReleaseContext(cl_context context) { return release(context); }
cl_int clFlush(cl_command_queue queue) { return CL_SUCCESS; }
cl_int clFinish(cl_command_queue queue) { return clFlush(queue); }

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  clFinish(queue);
  return release(queue);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void (*function)(cl_mem, void*),
                                        void* data) {
  Object* object = (Object*)memory;
  if (object->destructorCount == 4) return CL_OUT_OF_RESOURCES;
  object->destructors[object->destructorCount].function = function;
  object->destructors[object->destructorCount++].data = data;
  return CL_SUCCESS;
}

static void* retire(void* memory) {
  clReleaseMemObject(memory);
  return NULL;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                            size_t size, const void* host, WAITS) {
  pthread_t worker;
  clRetainMemObject(memory);
  memcpy(((Object*)memory)->bytes + offset, host, size);
  if (pthread_create(&worker, NULL, retire, memory) != 0) return CL_OUT_OF_RESOURCES;
  pthread_join(worker, NULL);
  return complete(queue, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                           size_t size, void* host, WAITS) {
  memcpy(host, ((Object*)memory)->bytes + offset, size);
  return complete(queue, event);
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint name,
                            cl_int* status) {
  return clCreateBuffer(context, flags, 256, NULL, status);
}

cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR display, CLeglImageKHR image,
                               cl_mem_flags flags, const cl_egl_image_properties_khr* properties,
                               cl_int* status) {
  return clCreateBuffer(context, flags, 512, NULL, status);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  return clCreateBuffer(context, flags, size, host, status);
}

static cl_int handOver(cl_command_queue queue, cl_uint count, const cl_mem* list, WAITS) {
  return complete(queue, event);
}

#define HAND_OVER(function)                                                           \
  cl_int function(cl_command_queue queue, cl_uint count, const cl_mem* list, WAITS) { \
    return handOver(queue, count, list, waitCount, waits, event);                     \
  }
HAND_OVER(clEnqueueAcquireGLObjects)
HAND_OVER(clEnqueueReleaseGLObjects)
HAND_OVER(clEnqueueAcquireEGLObjectsKHR)
HAND_OVER(clEnqueueReleaseEGLObjectsKHR)

cl_mem clImportMemoryARM(cl_context context, cl_mem_flags flags,
                         const cl_import_properties_arm* properties, void* host, size_t size,
                         cl_int* status) {
  Object* object = make(0, 0, status);
  object->size = size;
  object->bytes = host;
  return (cl_mem)object;
}

// Unknown to bufscope, and with more parameters than there are registers for.
static cl_mem createSummed(cl_context context, size_t a, size_t b, size_t c, size_t d, size_t e,
                           size_t f, size_t g, size_t h, cl_int* status) {
  return clCreateBuffer(context, 0, a + b + c + d + e + f + g + h, NULL, status);
}

void* clGetExtensionFunctionAddress(const char* name) {
  if (strcmp(name, "clImportMemoryARM") == 0) return clImportMemoryARM;
  if (strcmp(name, "clCreateSummedBufferSTANDIN") == 0) return createSummed;
  // One function under two names, as a driver's aliases are.
  if (strcmp(name, "clEnqueueAcquireExternalMemObjectsKHR") == 0) return handOver;
  if (strcmp(name, "clEnqueueReleaseExternalMemObjectsKHR") == 0) return handOver;
  return NULL;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id owner, const char* name) {
  return clGetExtensionFunctionAddress(name);
}
