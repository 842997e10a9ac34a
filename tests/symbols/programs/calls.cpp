// The tests find each call by the comment that ends its line.

#include <CL/cl.h>

#define BUFFER(bytes) clCreateBuffer(nullptr, 0, bytes, nullptr, nullptr)

namespace camera {

struct Stream {
  [[gnu::always_inline]] static cl_mem allocate(size_t bytes) {
    return clCreateBuffer(nullptr, 0, bytes, nullptr, nullptr);  // allocate
  }

  [[gnu::noinline]] void open(size_t bytes);

  cl_mem pixels = nullptr;
};

void Stream::open(size_t bytes) {
  this->pixels = allocate(bytes);  // open
}

namespace {

[[gnu::noinline]] void reserve(size_t bytes, cl_mem* out) {
  *out = BUFFER(bytes);  // reserve
}

}  // namespace
}  // namespace camera

int main() {
  camera::Stream stream;
  stream.open(1);  // main

  cl_mem frame = BUFFER(2), result = BUFFER(3);

  cl_mem scratch = nullptr;
  camera::reserve(4, &scratch);

  cl_mem table = nullptr;
  const auto load = [&](size_t bytes) { table = BUFFER(bytes); };
  load(5);

  return frame && result && scratch && table ? 0 : 1;
}
