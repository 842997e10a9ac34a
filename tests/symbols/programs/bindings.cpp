// The tests find each call by the comment that ends its line.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <memory>
#include <vector>

struct Stage {
  explicit Stage(const cl::Context& context) : input(context, 0, 1), output{context, 0, 2} {}

  cl::Buffer input;
  cl::Buffer output;
};

int main() {
  const cl::Context context;
  const Stage stage(context);
  const cl::Buffer left(context, 0, 3), right(context, 0, 4);
  auto shared = std::make_shared<cl::Buffer>(context, 0, 5);
  std::vector<cl::Buffer> pool;
  pool.emplace_back(context, 0, 6);
  pool.clear();    // clear
  shared.reset();  // reset
}
