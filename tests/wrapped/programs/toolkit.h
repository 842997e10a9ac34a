// Wrappers as people write them. toolkit.cpp has those that cannot be inlined.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstddef>
#include <memory>
#include <utility>

inline constexpr std::size_t kItems = 1024;

struct Runtime {
  Runtime();
  Runtime(const Runtime&) = delete;
  ~Runtime();

  cl_context context;
  cl_command_queue queue;
  cl_program program;
  cl_kernel copy;
};

class Buffer {
 public:
  explicit Buffer(Runtime& runtime, std::size_t bytes = kItems * sizeof(int));
  Buffer(Buffer&& other) noexcept
      : queue_(other.queue_), mem_(std::exchange(other.mem_, nullptr)) {}
  ~Buffer() {
    if (mem_ != nullptr) clReleaseMemObject(mem_);
  }

  cl_mem get() const { return mem_; }
  int* map();
  void unmap();

 private:
  cl_command_queue queue_;
  cl_mem mem_;
  void* view_ = nullptr;
};

template <typename T>
class Array {
 public:
  Array(Runtime& runtime, std::size_t count) { allocate(runtime, count); }
  Array(const Array&) = delete;
  ~Array() { clReleaseMemObject(handle_); }

 private:
  void allocate(Runtime& runtime, std::size_t count) {
    cl_mem made = clCreateBuffer(runtime.context, 0, count * sizeof(T), nullptr, nullptr);
    handle_ = made;
  }

  cl_mem handle_ = nullptr;
};

struct Stage {
  explicit Stage(Runtime& runtime) : input(runtime), output(runtime) {}

  Buffer input;
  Buffer output;
};

Buffer makeFilled(Runtime& runtime);
inline std::unique_ptr<Buffer> makeOnHeap(Runtime& runtime) {
  return std::make_unique<Buffer>(runtime);
}

void copy(Runtime& runtime, const Buffer& from, const Buffer& to);
void finish(Runtime& runtime);
/// Maps, fills and copies, and forgets to unmap between.
void fillAndCopyCarelessly(Runtime& runtime, Buffer& from, const Buffer& to);
/// Leaves its map open, for the next call to run into.
void copyThenMap(Runtime& runtime, Buffer& from, const Buffer& to);
/// Loses its event.
void markCarelessly(Runtime& runtime);
cl_event mark(Runtime& runtime);

template <typename Memory>
void clear(Runtime& runtime, const Memory& memory) {
  const int zero = 0;
  clEnqueueFillBuffer(runtime.queue, memory.get(), &zero, sizeof zero, 0, kItems * sizeof zero, 0, nullptr, nullptr);
}
