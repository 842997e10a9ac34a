// A laser scanner on a board with a Mali GPU. A kernel finds the stripe in each row of each frame.
//
// Registering memory with the camera takes 50 ms, so it registers the pointer of its first map and
// lets the camera go on writing there after each unmap. That works while the driver maps the
// buffer's own memory, at one address, which nothing promises. --fixed runs it without the mistake.

#include <chrono>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "capture/include/bufscope.h"
#include "resources/examples/camera.h"
#include "resources/examples/example.h"

namespace {

using example::Camera;
using example::check;

constexpr size_t kRows = Camera::kHeight, kFrameBytes = Camera::kFrameBytes;
constexpr size_t kProfileBytes = kRows * sizeof(cl_int);
constexpr std::chrono::milliseconds kInspection{2};

constexpr const char* kKernels = R"(
// The stripe is the brightest run of pixels in its row.
kernel void find_stripe(global const uchar* image, global int* profile) {
  global const uchar* row = image + get_global_id(0) * WIDTH;
  int brightest = -1, column = 0;
  for (int x = 0; x <= WIDTH - STRIPE; x++) {
    int sum = 0;
    for (int i = 0; i < STRIPE; i++) sum += row[x + i];
    if (sum > brightest) brightest = sum, column = x;
  }
  profile[get_global_id(0)] = column;
}
)";

/// Stands in for the inspection of a part. Returns whether the stripe was found where it is.
bool inspect(const cl_int* profile, int frame) {
  std::this_thread::sleep_for(kInspection);
  for (int row = 0; row < Camera::kHeight; ++row)
    if (profile[row] != Camera::stripeColumn(frame, row)) return false;
  return true;
}

class Scanner : example::Pipeline {
 public:
  explicit Scanner(bool fixed)
      : Pipeline(kKernels, "-DWIDTH=" + std::to_string(Camera::kWidth) +
                               " -DSTRIPE=" + std::to_string(Camera::kStripeWidth)) {
    cl_int status = CL_SUCCESS;
    image_ = clCreateBuffer(context_, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, kFrameBytes,
                            nullptr, &status);
    check(status);
    profile_ = clCreateBuffer(context_, CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR, kProfileBytes,
                              nullptr, &status);
    check(status);
    BUFSCOPE_NAME(image_, "camera image");
    BUFSCOPE_NAME(profile_, "profile");
    findStripe_ = createKernel("find_stripe", {image_, profile_});
    fixed ? registerOwnMemory() : registerMapPointer();
  }

  ~Scanner() { release({findStripe_}, {image_, profile_}); }

  bool processFrame(int frame) {
    camera_.capture(frame);
    // Meant to flush the caches. The pointer is ignored.
    cl_int status = CL_SUCCESS;
    void* ignored = clEnqueueMapBuffer(queue_, image_, CL_TRUE, CL_MAP_WRITE, 0, kFrameBytes, 0,
                                       nullptr, nullptr, &status);
    check(status);
    check(clEnqueueUnmapMemObject(queue_, image_, ignored, 0, nullptr, nullptr));
    return findAndInspect(frame);
  }

  // This costs a copy, and is right on any driver. The zero-copy way on a real board is to have the
  // camera export its frames as dma-bufs, and to import each once with clImportMemoryARM or
  // cl_khr_external_memory_dma_buf.
  bool processFrameFixed(int frame) {
    camera_.capture(frame);
    cl_int status = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(queue_, image_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                      kFrameBytes, 0, nullptr, nullptr, &status);
    check(status);
    std::memcpy(mapped, ownPixels_.data(), kFrameBytes);
    check(clEnqueueUnmapMemObject(queue_, image_, mapped, 0, nullptr, nullptr));
    return findAndInspect(frame);
  }

 private:
  void registerMapPointer() {
    cl_int status = CL_SUCCESS;
    void* first = clEnqueueMapBuffer(queue_, image_, CL_TRUE, CL_MAP_WRITE, 0, kFrameBytes, 0,
                                     nullptr, nullptr, &status);
    check(status);
    // The mistake: the camera keeps this pointer, which the unmap ends.
    camera_.registerMemory(first);
    check(clEnqueueUnmapMemObject(queue_, image_, first, 0, nullptr, nullptr));
    check(clFinish(queue_));
  }

  void registerOwnMemory() {
    ownPixels_.resize(kFrameBytes);
    camera_.registerMemory(ownPixels_.data());
  }

  bool findAndInspect(int frame) {
    check(clEnqueueNDRangeKernel(queue_, findStripe_, 1, nullptr, &kRows, nullptr, 0, nullptr,
                                 nullptr));
    cl_int status = CL_SUCCESS;
    void* columns = clEnqueueMapBuffer(queue_, profile_, CL_TRUE, CL_MAP_READ, 0, kProfileBytes, 0,
                                       nullptr, nullptr, &status);
    check(status);
    const bool right = inspect(static_cast<const cl_int*>(columns), frame);
    check(clEnqueueUnmapMemObject(queue_, profile_, columns, 0, nullptr, nullptr));
    check(clFlush(queue_));
    return right;
  }

  std::vector<cl_uchar> ownPixels_;
  Camera camera_;
  cl_mem image_ = nullptr, profile_ = nullptr;
  cl_kernel findStripe_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  const example::Options options = example::parseOptions(argc, argv);
  Scanner scanner(options.fixed);
  int right = 0;
  for (int frame = 0; frame < options.frames; ++frame) {
    const example::FramePace pace;
    BUFSCOPE_FRAME();
    right += options.fixed ? scanner.processFrameFixed(frame) : scanner.processFrame(frame);
  }
  return example::reportFrames(right, options.frames);
}
