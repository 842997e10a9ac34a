// An edge detector of six kernels, for a camera that gives YUYV. Its host code makes no mistake,
// and yet its picture depends on the driver: one kernel converts floats to uchar that may lie
// outside 0 to 255, and OpenCL C leaves the result of that to the implementation. --fixed saturates
// them.
#include <cstdio>
#include <numeric>
#include <vector>

#include "capture/include/bufscope.h"
#include "resources/examples/example.h"

namespace {

using example::check;

constexpr size_t kWidth = 192, kHeight = 144, kPixels = kWidth * kHeight;
constexpr size_t kSize[] = {kWidth, kHeight};

constexpr const char* kKernels = R"(
#define X get_global_id(0)
#define Y get_global_id(1)
#define HERE (Y * WIDTH + X)
#define NEAR(picture, dx, dy) \
  picture[clamp((int)Y + dy, 0, HEIGHT - 1) * WIDTH + clamp((int)X + dx, 0, WIDTH - 1)]

// What makes up for the lens, which is darker towards the corners.
kernel void lens_gain(global float* gain) {
  float angle = hypot(X - WIDTH / 2.0f, Y - HEIGHT / 2.0f) / (2 * WIDTH);
  gain[HERE] = pow(cos(angle), -4.0f);
}

kernel void take_luma(global const uchar* yuyv, global uchar* luma) { luma[HERE] = yuyv[2 * HERE]; }

kernel void denoise(global const uchar* luma, global uchar* smooth) {
  smooth[HERE] = (4 * luma[HERE] + NEAR(luma, -1, 0) + NEAR(luma, 1, 0) + NEAR(luma, 0, -1) +
                  NEAR(luma, 0, 1)) / 8;
}

kernel void sharpen(global const uchar* smooth, global uchar* sharp) {
  float around = NEAR(smooth, -2, 0) + NEAR(smooth, 2, 0) + NEAR(smooth, 0, -2) + NEAR(smooth, 0, 2);
  sharp[HERE] = TO_UCHAR(3.0f * smooth[HERE] - 0.5f * around);
}

kernel void linearize(global const uchar* sharp, global const float* gain, global float* light) {
  light[HERE] = gain[HERE] * pow(sharp[HERE] / 255.0f, 2.2f);
}

kernel void find_edges(global const float* light, global float* edges) {
  edges[HERE] = hypot(NEAR(light, 1, 0) - NEAR(light, -1, 0), NEAR(light, 0, 1) - NEAR(light, 0, -1));
}
)";

/// Stands in for the camera: a ball rolls past a row of posts.
void takeFrame(int frame, std::vector<cl_uchar>& yuyv) {
  for (int y = 0; y < static_cast<int>(kHeight); ++y) {
    for (int x = 0; x < static_cast<int>(kWidth); ++x) {
      const int across = x - (56 + 2 * frame) % static_cast<int>(kWidth), down = y - 96;
      const bool isBall = across * across + down * down < 26 * 26;
      const bool isPost = x % 40 >= 24 && x % 40 < 32 && y > 30 && y < 108;
      const bool isGround = y >= 102;
      const int luma = isBall     ? 190 - (across + down) / 2
                       : isPost   ? 24
                       : isGround ? 60 + y / 3
                                  : 170 - y / 2;
      const int blue = isBall ? 70 : isPost ? 128 : isGround ? 100 : 160;
      const int red = isBall ? 170 : isPost ? 128 : isGround ? 112 : 108;
      yuyv[2 * (y * kWidth + x)] = luma;
      yuyv[2 * (y * kWidth + x) + 1] = x % 2 == 0 ? blue : red;
    }
  }
}

class EdgePipeline : example::Pipeline {
 public:
  explicit EdgePipeline(bool fixed)
      : Pipeline(kKernels,
                 "-DWIDTH=" + std::to_string(kWidth) + " -DHEIGHT=" + std::to_string(kHeight) +
                     (fixed ? " -DTO_UCHAR=convert_uchar_sat" : " -DTO_UCHAR=convert_uchar")) {
    check(
        clEnqueueNDRangeKernel(queue_, lensGain_, 2, nullptr, kSize, nullptr, 0, nullptr, nullptr));
  }
  ~EdgePipeline() {
    release({lensGain_, takeLuma_, denoise_, sharpen_, linearize_, findEdges_},
            {yuyv_, gain_, luma_, smooth_, sharp_, light_, edges_});
  }

  /// Gives the mean strength of its edges.
  double processFrame(int frame) {
    takeFrame(frame, frame_);
    check(clEnqueueWriteBuffer(queue_, yuyv_, CL_FALSE, 0, frame_.size(), frame_.data(), 0, nullptr,
                               nullptr));
    check(
        clEnqueueNDRangeKernel(queue_, takeLuma_, 2, nullptr, kSize, nullptr, 0, nullptr, nullptr));
    check(
        clEnqueueNDRangeKernel(queue_, denoise_, 2, nullptr, kSize, nullptr, 0, nullptr, nullptr));
    check(
        clEnqueueNDRangeKernel(queue_, sharpen_, 2, nullptr, kSize, nullptr, 0, nullptr, nullptr));
    check(clEnqueueNDRangeKernel(queue_, linearize_, 2, nullptr, kSize, nullptr, 0, nullptr,
                                 nullptr));
    check(clEnqueueNDRangeKernel(queue_, findEdges_, 2, nullptr, kSize, nullptr, 0, nullptr,
                                 nullptr));
    check(clEnqueueReadBuffer(queue_, edges_, CL_TRUE, 0, kPixels * sizeof(cl_float),
                              strengths_.data(), 0, nullptr, nullptr));
    return std::accumulate(strengths_.begin(), strengths_.end(), 0.0) / kPixels;
  }

 private:
  cl_mem createBuffer(const char* name, size_t pixelBytes) const {
    cl_int status = CL_SUCCESS;
    cl_mem buffer =
        clCreateBuffer(context_, CL_MEM_READ_WRITE, kPixels * pixelBytes, nullptr, &status);
    check(status);
    BUFSCOPE_NAME(buffer, name);
    return buffer;
  }

  std::vector<cl_uchar> frame_ = std::vector<cl_uchar>(2 * kPixels);
  std::vector<cl_float> strengths_ = std::vector<cl_float>(kPixels);
  cl_mem yuyv_ = createBuffer("yuyv", 2);
  cl_mem gain_ = createBuffer("gain", sizeof(cl_float));
  cl_mem luma_ = createBuffer("luma", 1);
  cl_mem smooth_ = createBuffer("smooth", 1);
  cl_mem sharp_ = createBuffer("sharp", 1);
  cl_mem light_ = createBuffer("light", sizeof(cl_float));
  cl_mem edges_ = createBuffer("edges", sizeof(cl_float));
  cl_kernel lensGain_ = createKernel("lens_gain", {gain_});
  cl_kernel takeLuma_ = createKernel("take_luma", {yuyv_, luma_});
  cl_kernel denoise_ = createKernel("denoise", {luma_, smooth_});
  cl_kernel sharpen_ = createKernel("sharpen", {smooth_, sharp_});
  cl_kernel linearize_ = createKernel("linearize", {sharp_, gain_, light_});
  cl_kernel findEdges_ = createKernel("find_edges", {light_, edges_});
};

}  // namespace

int main(int argc, char** argv) {
  const example::Options options = example::parseOptions(argc, argv);
  EdgePipeline pipeline(options.fixed);
  double strength = 0;
  for (int frame = 0; frame < options.frames; ++frame) {
    const example::FramePace pace;
    BUFSCOPE_FRAME();
    strength += pipeline.processFrame(frame) / options.frames;
  }
  std::printf("mean edge strength: %.4f\n", strength);
}
