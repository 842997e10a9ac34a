#include "tests/wrapped/programs/toolkit.h"

#include <cstdlib>

Runtime::Runtime() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS) std::exit(77);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = "kernel void copy(global const int* from, global int* to) { to[get_global_id(0)] = from[get_global_id(0)]; }";
  program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  copy = clCreateKernel(program, "copy", nullptr);
}

Runtime::~Runtime() {
  clFinish(queue);
  clReleaseKernel(copy);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

static char zeros[1 << 20];

Buffer::Buffer(Runtime& runtime, std::size_t bytes)
    : queue_(runtime.queue),
      mem_(clCreateBuffer(runtime.context, CL_MEM_COPY_HOST_PTR, bytes, zeros, nullptr)) {}

int* Buffer::map() {
  view_ = clEnqueueMapBuffer(queue_, mem_, CL_TRUE, CL_MAP_WRITE, 0, kItems * sizeof(int), 0, nullptr, nullptr, nullptr);
  return static_cast<int*>(view_);
}

void Buffer::unmap() { clEnqueueUnmapMemObject(queue_, mem_, view_, 0, nullptr, nullptr); }

Buffer makeFilled(Runtime& runtime) {
  Buffer result(runtime);
  *result.map() = 1;
  result.unmap();
  return result;
}

void copy(Runtime& runtime, const Buffer& from, const Buffer& to) {
  cl_mem source = from.get();
  cl_mem target = to.get();
  clSetKernelArg(runtime.copy, 0, sizeof source, &source);
  clSetKernelArg(runtime.copy, 1, sizeof target, &target);
  clEnqueueNDRangeKernel(runtime.queue, runtime.copy, 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr);  // the launch
}

void finish(Runtime& runtime) {
  if (clFinish(runtime.queue) != CL_SUCCESS) std::abort();
}

void fillAndCopyCarelessly(Runtime& runtime, Buffer& from, const Buffer& to) {
  *from.map() = 2;  // the careless map
  copy(runtime, from, to);  // the careless copy
  from.unmap();
}

void copyThenMap(Runtime& runtime, Buffer& from, const Buffer& to) {
  copy(runtime, from, to);  // the copy before the map
  *from.map() = 3;
}

void markCarelessly(Runtime& runtime) {
  cl_event done = nullptr;
  clEnqueueMarkerWithWaitList(runtime.queue, 0, nullptr, &done);  // the lost event
  clWaitForEvents(1, &done);
}

cl_event mark(Runtime& runtime) {
  cl_event done = nullptr;
  clEnqueueMarkerWithWaitList(runtime.queue, 0, nullptr, &done);
  clFinish(runtime.queue);
  return done;
}
