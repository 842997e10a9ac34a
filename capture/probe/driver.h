#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <optional>
#include <string>
#include <vector>

#include "capture/probe/device_name.h"

// All are in OpenCL 1.0, so that every driver has them.
#define BUFSCOPE_PROBE_FUNCTIONS(X) \
  X(clGetPlatformIDs)               \
  X(clGetPlatformInfo)              \
  X(clGetDeviceIDs)                 \
  X(clGetDeviceInfo)                \
  X(clCreateContext)                \
  X(clCreateCommandQueue)           \
  X(clCreateProgramWithSource)      \
  X(clBuildProgram)                 \
  X(clCreateKernel)                 \
  X(clSetKernelArg)                 \
  X(clCreateBuffer)                 \
  X(clCreateImage2D)                \
  X(clReleaseMemObject)             \
  X(clEnqueueNDRangeKernel)         \
  X(clEnqueueReadBuffer)            \
  X(clEnqueueMapBuffer)             \
  X(clEnqueueMapImage)              \
  X(clEnqueueUnmapMemObject)        \
  X(clEnqueueWriteBuffer)           \
  X(clGetEventInfo) X(clGetMemObjectInfo) X(clReleaseEvent) X(clFinish)

// These are null where the library lacks them.
#define BUFSCOPE_PROBE_LATER_FUNCTIONS(X)     \
  X(clGetEventProfilingInfo)                  \
  X(clSetMemObjectDestructorCallback)         \
  X(clGetExtensionFunctionAddressForPlatform) \
  X(clSVMAlloc)                               \
  X(clSVMFree)                                \
  X(clSetKernelArgSVMPointer)                 \
  X(clEnqueueSVMMap)                          \
  X(clEnqueueSVMUnmap)

namespace bufscope::probe {

/// One device, and the functions that reach it.
struct Driver {
#define BUFSCOPE_DECLARE(name) decltype(&::name) name = nullptr;
  BUFSCOPE_PROBE_FUNCTIONS(BUFSCOPE_DECLARE)
  BUFSCOPE_PROBE_LATER_FUNCTIONS(BUFSCOPE_DECLARE)
#undef BUFSCOPE_DECLARE
  void* library = nullptr;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;

  std::vector<cl_platform_id> platforms() const;
  /// Of `platform`.
  std::vector<cl_device_id> devices() const;
  std::string platformName() const;
  DeviceName name() const;
  bool hasExtension(const std::string& extension) const;
  /// Null if the device does not list `extension`.
  void* extensionFunction(const std::string& extension, const char* function) const;
};

/// Loads the library for good, and chooses no device. Empty if it is no OpenCL library.
std::optional<Driver> openLibrary(const std::string& library);

/// Likewise, and empty too if it does not have the device.
std::optional<Driver> findDevice(const std::string& library, const DeviceName& wanted);

}  // namespace bufscope::probe
