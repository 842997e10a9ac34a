// A correct program that uses as much of the API as the device offers. It prints the name of each
// function as it calls it, so that the capture can be checked against it call for call.
#include <stdatomic.h>
#include <unistd.h>

#include "tests/capture/programs/common.h"

#define CALL(function, ...) (puts(#function), function(__VA_ARGS__))
#define DO(...) OK(CALL(__VA_ARGS__))
#define MAKE(variable, ...) REQUIRE((variable) = CALL(__VA_ARGS__, NULL))
#define NO_EVENTS 0, NULL, NULL

enum { kSide = 32, kCount = kSide * kSide, kBytes = kCount * sizeof(int) };

static Setup cl;
static cl_kernel addOne;
static cl_mem first, second;
static int host[kCount];
static const int seven = 7;
static const size_t items = kCount;
static const size_t origin[3];
static atomic_int callbacksDue;

static void onBuilt(cl_program program, void* data) {
  (void)data;
  cl_uint devices;
  DO(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES, sizeof devices, &devices, NULL);
  --callbacksDue;
}

static void onComplete(cl_event event, cl_int status, void* data) {
  REQUIRE(status == CL_COMPLETE && data == host);
  DO(clReleaseEvent, event);
  --callbacksDue;
}

static void onBufferGone(cl_mem buffer, void* data) {
  REQUIRE(buffer && data == host);
  --callbacksDue;
}

static void onContextGone(cl_context context, void* data) {
  REQUIRE(context && data == host);
  --callbacksDue;
}

static void onSvmFree(cl_command_queue queue, cl_uint count, void** pointers, void* data) {
  REQUIRE(queue == cl.queue && count == 1 && data == host);
  CALL(clSVMFree, cl.context, pointers[0]);
  --callbacksDue;
}

static void awaitCallbacks(void) {
  while (callbacksDue > 0) usleep(1000);
}

static int offers(cl_device_info name) {
  cl_ulong value = 0;
  return CALL(clGetDeviceInfo, cl.device, name, sizeof value, &value, NULL) == CL_SUCCESS && value;
}

static void expect(cl_mem buffer, int value) {
  DO(clEnqueueReadBuffer, cl.queue, buffer, CL_TRUE, 0, kBytes, host, NO_EVENTS);
  REQUIRE(host[0] == value);
}

static void programs(void) {
  const char* source = "kernel void addOne(global int* a) { ++a[get_global_id(0)]; }";
  cl_program program, object, linked;
  callbacksDue += 3;
  MAKE(program, clCreateProgramWithSource, cl.context, 1, &source, NULL);
  DO(clBuildProgram, program, 0, NULL, "-w", onBuilt, NULL);
  MAKE(object, clCreateProgramWithSource, cl.context, 1, &source, NULL);
  DO(clCompileProgram, object, 0, NULL, NULL, 0, NULL, NULL, onBuilt, NULL);
  MAKE(linked, clLinkProgram, cl.context, 0, NULL, NULL, 1, &object, onBuilt, NULL);
  awaitCallbacks();
  DO(clCreateKernelsInProgram, program, 1, &addOne, NULL);
  DO(clReleaseProgram, linked);
  DO(clReleaseProgram, object);
  DO(clReleaseProgram, program);
}

static void buffers(void) {
  const size_t square[3] = {16, 4, 1};
  const cl_buffer_region front = {0, kBytes / 2};
  cl_mem part;
  DO(clEnqueueFillBuffer, cl.queue, first, &seven, sizeof seven, 0, kBytes, NO_EVENTS);
  DO(clEnqueueCopyBuffer, cl.queue, first, second, 0, 0, kBytes, NO_EVENTS);
  DO(clEnqueueReadBufferRect, cl.queue, second, CL_TRUE, origin, origin, square, 128, 0, 128, 0,
     host, NO_EVENTS);
  DO(clEnqueueWriteBufferRect, cl.queue, first, CL_TRUE, origin, origin, square, 128, 0, 128, 0,
     host, NO_EVENTS);
  DO(clEnqueueCopyBufferRect, cl.queue, first, second, origin, origin, square, 128, 0, 128, 0,
     NO_EVENTS);
  DO(clEnqueueMigrateMemObjects, cl.queue, 1, &second, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS);
  MAKE(part, clCreateSubBuffer, second, 0, CL_BUFFER_CREATE_TYPE_REGION, &front);
  int* mapped;
  MAKE(mapped, clEnqueueMapBuffer, cl.queue, part, CL_TRUE, CL_MAP_WRITE, 0, 64, NO_EVENTS);
  ++*mapped;
  DO(clEnqueueUnmapMemObject, cl.queue, part, mapped, NO_EVENTS);
  expect(second, 8);
  DO(clReleaseMemObject, part);
}

static void images(void) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc plane = {CL_MEM_OBJECT_IMAGE2D, kSide, kSide};
  const cl_image_desc line = {CL_MEM_OBJECT_IMAGE1D_BUFFER, kCount, .buffer = first};
  const size_t whole[3] = {kSide, kSide, 1};
  const cl_uint colour[4] = {9};
  cl_mem image, copy, view;
  cl_sampler sampler;
  size_t pitch;
  void* mapped;
  MAKE(image, clCreateImage, cl.context, 0, &format, &plane, NULL);
  MAKE(copy, clCreateImage2D, cl.context, 0, &format, kSide, kSide, 0, NULL);
  MAKE(view, clCreateImage, cl.context, 0, &format, &line, NULL);
  MAKE(sampler, clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
  DO(clEnqueueWriteImage, cl.queue, image, CL_TRUE, origin, whole, 0, 0, host, NO_EVENTS);
  DO(clEnqueueCopyBufferToImage, cl.queue, second, copy, 0, origin, whole, NO_EVENTS);
  DO(clEnqueueFillImage, cl.queue, image, colour, origin, whole, NO_EVENTS);
  DO(clEnqueueCopyImage, cl.queue, image, copy, origin, origin, whole, NO_EVENTS);
  DO(clEnqueueCopyImageToBuffer, cl.queue, copy, second, origin, whole, 0, NO_EVENTS);
  DO(clEnqueueReadImage, cl.queue, copy, CL_TRUE, origin, whole, 0, 0, host, NO_EVENTS);
  MAKE(mapped, clEnqueueMapImage, cl.queue, copy, CL_TRUE, CL_MAP_READ, origin, whole, &pitch, NULL,
       NO_EVENTS);
  DO(clEnqueueUnmapMemObject, cl.queue, copy, mapped, NO_EVENTS);
  expect(second, 9);
  DO(clReleaseSampler, sampler);
  DO(clReleaseMemObject, view);
  DO(clReleaseMemObject, copy);
  DO(clReleaseMemObject, image);
}

static void events(void) {
  const cl_queue_properties anyOrder[] = {CL_QUEUE_PROPERTIES,
                                          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_command_queue queue;
  cl_kernel clone;
  cl_event gate, filled, added, marker;
  MAKE(queue, clCreateCommandQueueWithProperties, cl.context, cl.device, anyOrder);
  MAKE(gate, clCreateUserEvent, cl.context);
  DO(clSetKernelArg, addOne, 0, sizeof first, &first);
  MAKE(clone, clCloneKernel, addOne);
  DO(clEnqueueFillBuffer, queue, first, &seven, sizeof seven, 0, kBytes, 1, &gate, &filled);
  DO(clEnqueueNDRangeKernel, queue, clone, 1, NULL, &items, NULL, 1, &filled, &added);
  DO(clEnqueueBarrierWithWaitList, queue, NO_EVENTS);
  DO(clEnqueueNDRangeKernel, queue, addOne, 1, NULL, &items, NULL, NO_EVENTS);
  DO(clEnqueueMarkerWithWaitList, queue, 0, NULL, &marker);
  ++callbacksDue;
  DO(clSetEventCallback, added, CL_COMPLETE, onComplete, host);
  DO(clSetUserEventStatus, gate, CL_COMPLETE);
  DO(clFlush, queue);
  DO(clWaitForEvents, 1, &marker);
  expect(first, 9);
  awaitCallbacks();
  DO(clReleaseEvent, marker);
  DO(clEnqueueMarker, cl.queue, &marker);
  DO(clEnqueueBarrier, cl.queue);
  DO(clFinish, cl.queue);
  DO(clReleaseEvent, marker);
  DO(clReleaseEvent, filled);
  DO(clReleaseEvent, gate);
  DO(clReleaseKernel, clone);
  DO(clReleaseCommandQueue, queue);
}

static void sharedVirtualMemory(void) {
  void* memory = CALL(clSVMAlloc, cl.context, CL_MEM_READ_WRITE, kBytes, 0);
  DO(clEnqueueSVMMemFill, cl.queue, memory, &seven, sizeof seven, kBytes, NO_EVENTS);
  DO(clEnqueueSVMMap, cl.queue, CL_TRUE, CL_MAP_READ, memory, kBytes, NO_EVENTS);
  DO(clEnqueueSVMUnmap, cl.queue, memory, NO_EVENTS);
  DO(clEnqueueSVMMemcpy, cl.queue, CL_TRUE, host, memory, kBytes, NO_EVENTS);
  REQUIRE(host[0] == 7);
  ++callbacksDue;
  DO(clEnqueueSVMFree, cl.queue, 1, &memory, onSvmFree, host, NO_EVENTS);
  DO(clFinish, cl.queue);
}

// The extension is provisional, so this takes only the revision that it was written for.
static void commandBuffers(void) {
  cl_name_version extensions[128] = {0};
  int offered = 0;
  DO(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof extensions, extensions,
     NULL);
  for (int i = 0; i < 128; ++i)
    offered |= is(extensions[i].name, "cl_khr_command_buffer") &&
               extensions[i].version < CL_MAKE_VERSION(0, 9, 5);
  if (!offered) return;
#define LOOK_UP(result, name, ...) \
  result (*name)(__VA_ARGS__) = CALL(clGetExtensionFunctionAddressForPlatform, cl.platform, #name)
  LOOK_UP(void*, clCreateCommandBufferKHR, cl_uint, cl_command_queue*, void*, cl_int*);
  LOOK_UP(cl_int, clCommandCopyBufferKHR, void*, void*, cl_mem, cl_mem, size_t, size_t, size_t,
          cl_uint, void*, void*, void*);
  LOOK_UP(cl_int, clCommandNDRangeKernelKHR, void*, void*, void*, cl_kernel, cl_uint, void*,
          const size_t*, void*, cl_uint, void*, void*, void*);
  LOOK_UP(cl_int, clFinalizeCommandBufferKHR, void*);
  LOOK_UP(cl_int, clEnqueueCommandBufferKHR, cl_uint, void*, void*, cl_uint, void*, void*);
  LOOK_UP(cl_int, clReleaseCommandBufferKHR, void*);
  void* commands;
  MAKE(commands, clCreateCommandBufferKHR, 1, &cl.queue, NULL);
  DO(clCommandNDRangeKernelKHR, commands, NULL, NULL, addOne, 1, NULL, &items, NULL, NO_EVENTS,
     NULL);
  DO(clCommandCopyBufferKHR, commands, NULL, first, second, 0, 0, kBytes, NO_EVENTS, NULL);
  DO(clFinalizeCommandBufferKHR, commands);
  DO(clEnqueueCommandBufferKHR, 0, NULL, commands, NO_EVENTS);
  DO(clFinish, cl.queue);
  expect(second, 10);
  DO(clReleaseCommandBufferKHR, commands);
}

static void secondContext(void) {
  const cl_context_properties on[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)cl.platform, 0};
  cl_context context;
  cl_mem buffer;
  MAKE(context, clCreateContextFromType, on, CL_DEVICE_TYPE_ALL, NULL, NULL);
  MAKE(buffer, clCreateBufferWithProperties, context, NULL, 0, kBytes, NULL);
  callbacksDue += 2;
  DO(clSetMemObjectDestructorCallback, buffer, onBufferGone, host);
  DO(clSetContextDestructorCallback, context, onContextGone, host);
  DO(clReleaseMemObject, buffer);
  DO(clReleaseContext, context);
}

int main(void) {
  DO(clGetPlatformIDs, 1, &cl.platform, NULL);
  DO(clGetDeviceIDs, cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL);
  MAKE(cl.context, clCreateContext, NULL, 1, &cl.device, NULL, NULL);
  MAKE(cl.queue, clCreateCommandQueue, cl.context, cl.device, 0);
  MAKE(first, clCreateBuffer, cl.context, 0, kBytes, NULL);
  MAKE(second, clCreateBuffer, cl.context, CL_MEM_ALLOC_HOST_PTR, kBytes, NULL);
  programs();
  buffers();
  if (offers(CL_DEVICE_IMAGE_SUPPORT)) images();
  events();
  if (offers(CL_DEVICE_SVM_CAPABILITIES)) sharedVirtualMemory();
  if (offers(CL_DEVICE_PIPE_SUPPORT)) {
    cl_mem pipe;
    MAKE(pipe, clCreatePipe, cl.context, 0, 4, 16, NULL);
    DO(clReleaseMemObject, pipe);
  }
  commandBuffers();
  secondContext();
  awaitCallbacks();
  DO(clReleaseKernel, addOne);
  DO(clReleaseMemObject, second);
  DO(clReleaseMemObject, first);
  DO(clReleaseCommandQueue, cl.queue);
  DO(clReleaseContext, cl.context);
  return 0;
}
