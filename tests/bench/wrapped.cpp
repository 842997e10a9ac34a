// usage: bench_wrapped COUNT
// The load `launch`, as a program writes it that has classes around the Khronos C++ bindings.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <chrono>
#include <cstdio>
#include <memory>

namespace {

class Stage {
 public:
  Stage(const cl::Program& program, cl::Buffer from, cl::Buffer to)
      : kernel_(program, "copy"), from_(std::move(from)), to_(std::move(to)) {}

  [[gnu::noinline]] cl::Event run(cl::CommandQueue& queue) {
    kernel_.setArg(0, from_);
    kernel_.setArg(1, to_);
    cl::Event done;
    queue.enqueueNDRangeKernel(kernel_, cl::NullRange, items_, cl::NullRange, nullptr, &done);
    return done;
  }

 private:
  cl::Kernel kernel_;
  cl::Buffer from_;
  cl::Buffer to_;
  cl::NDRange items_{1};
};

class Pipeline {
 public:
  Pipeline() {
    constexpr std::size_t kStages = 8;
    const cl::Program program(context_,
                              "kernel void copy(global const int* from, global int* to) {"
                              " to[get_global_id(0)] = from[get_global_id(0)]; }",
                              true);
    std::vector<int> zeros(1024);
    std::vector<cl::Buffer> buffers;
    while (buffers.size() <= kStages)
      buffers.emplace_back(context_, CL_MEM_COPY_HOST_PTR, zeros.size() * sizeof(int),
                           zeros.data());
    for (std::size_t i = 0; i < kStages; ++i)
      stages_.push_back(std::make_unique<Stage>(program, buffers[i], buffers[i + 1]));
  }

  [[gnu::noinline]] void run(long launches) {
    for (long round = 1; round <= launches; ++round) {
      const cl::Event done = stages_[round % stages_.size()]->run(queue_);
      if (round % 200 == 0) done.wait();
    }
    queue_.finish();
  }

 private:
  cl::Context context_{CL_DEVICE_TYPE_ALL};
  cl::CommandQueue queue_{context_};
  std::vector<std::unique_ptr<Stage>> stages_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  Pipeline pipeline;
  pipeline.run(8);
  const auto start = std::chrono::steady_clock::now();
  pipeline.run(std::stol(argv[1]));
  std::printf("%.6f 0\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_wrapped: %s\n", error.what());
  return 1;
}
