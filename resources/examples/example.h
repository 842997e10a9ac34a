#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <chrono>
#include <initializer_list>
#include <string>
#include <thread>

// The set-up that the examples share. None of their mistakes is in here.
namespace example {

/// Prints the message and exits with 1.
[[noreturn]] void fail(const std::string& message);
void check(cl_int status, const char* file = __builtin_FILE(), int line = __builtin_LINE());

struct Options {
  int frames = 120;
  bool fixed = false;
};

/// Takes --fixed and --frames N. Exits with 2 on anything else.
Options parseOptions(int argc, char** argv);

/// Lasts for one frame: its end waits until the next is due, at 40 frames a second.
class FramePace {
 public:
  ~FramePace() { std::this_thread::sleep_until(next_); }

 private:
  std::chrono::steady_clock::time_point next_ =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(25);
};

/// Prints how many frames were right, and returns the exit status: 0 if all, or else 3.
int reportFrames(int right, int frames);

/// A context on the first device, with an in-order queue and a program.
class Pipeline {
 public:
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

 protected:
  Pipeline(const char* source, const std::string& buildOptions);
  ~Pipeline();

  /// The kernel's arguments are `buffers`, in order.
  cl_kernel createKernel(const char* name, std::initializer_list<cl_mem> buffers) const;
  /// Waits for the queue, then releases these.
  void release(std::initializer_list<cl_kernel> kernels,
               std::initializer_list<cl_mem> buffers) const;

  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;

 private:
  cl_program program_ = nullptr;
};

}  // namespace example
