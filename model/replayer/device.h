#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <map>
#include <memory>

#include "model/replay/job.h"

// All throw std::runtime_error, with a clause that says what failed.
namespace bufscope::replayer {

/// Of this machine's OpenCL library.
void* functionNamed(const char* name);
#define BUFSCOPE_CL(name) \
  (reinterpret_cast<decltype(&::name)>(::bufscope::replayer::functionNamed(#name)))

void check(cl_int status, const std::string& doing);
std::string readFile(const std::string& name);

class Device {
 public:
  /// The first whose name or platform's name has `wanted`, and a GPU before any other.
  explicit Device(const std::string& wanted);

  /// Its name, its platform's and its driver's version, with NUL between.
  const std::string& names() const { return names_; }
  cl_context context() const { return context_; }
  cl_command_queue queue() const { return queue_; }
  /// Each is built once.
  cl_program programOf(const std::vector<ReplayJob::Unit>& units);

 private:
  cl_program build(const std::vector<ReplayJob::Unit>& units) const;
  void checkBuild(cl_int status, cl_program program) const;

  std::string names_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  std::map<std::string, cl_program> programs_;
};

/// Reads the job's inputs from the working directory, and writes its results there.
void runLaunch(Device& device, const ReplayJob& job);

}  // namespace bufscope::replayer
