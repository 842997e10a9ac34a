#include "resources/examples/example.h"

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace example {
namespace {

cl_device_id firstDevice() {
  cl_platform_id platforms[16] = {};
  clGetPlatformIDs(16, platforms, nullptr);
  for (cl_platform_id platform : platforms) {
    cl_device_id device = nullptr;
    if (platform) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    if (device) return device;
  }
  fail("no OpenCL device. Install a driver such as PoCL.");
}

bool parseCount(std::string_view text, int& count) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  return error == std::errc() && end == text.data() + text.size() && count > 0;
}

}  // namespace

void fail(const std::string& message) {
  std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, message.c_str());
  std::exit(1);
}

void check(cl_int status, const char* file, int line) {
  if (status != CL_SUCCESS)
    fail("OpenCL error " + std::to_string(status) + " at " + file + ":" + std::to_string(line));
}

Options parseOptions(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string_view option = argv[i];
    if (option == "--fixed") {
      options.fixed = true;
    } else if (option != "--frames" || ++i == argc || !parseCount(argv[i], options.frames)) {
      std::fprintf(stderr, "usage: %s [--fixed] [--frames N]\n", program_invocation_short_name);
      std::exit(2);
    }
  }
  return options;
}

int reportFrames(int right, int frames) {
  std::printf("%d of %d frames right\n", right, frames);
  return right == frames ? 0 : 3;
}

Pipeline::Pipeline(const char* source, const std::string& buildOptions) {
  cl_device_id device = firstDevice();
  cl_int status = CL_SUCCESS;
  context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status);
  queue_ = clCreateCommandQueue(context_, device, 0, &status);
  check(status);
  program_ = clCreateProgramWithSource(context_, 1, &source, nullptr, &status);
  check(status);
  check(clBuildProgram(program_, 1, &device, buildOptions.c_str(), nullptr, nullptr));
}

Pipeline::~Pipeline() {
  check(clReleaseProgram(program_));
  check(clReleaseCommandQueue(queue_));
  check(clReleaseContext(context_));
}

cl_kernel Pipeline::createKernel(const char* name, std::initializer_list<cl_mem> buffers) const {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program_, name, &status);
  check(status);
  cl_uint index = 0;
  for (cl_mem buffer : buffers) check(clSetKernelArg(kernel, index++, sizeof(cl_mem), &buffer));
  return kernel;
}

void Pipeline::release(std::initializer_list<cl_kernel> kernels,
                       std::initializer_list<cl_mem> buffers) const {
  check(clFinish(queue_));
  for (cl_kernel kernel : kernels) check(clReleaseKernel(kernel));
  for (cl_mem buffer : buffers) check(clReleaseMemObject(buffer));
}

}  // namespace example
