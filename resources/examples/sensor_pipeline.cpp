// A robot's obstacle detector. Each depth camera frame is denoised, then compared with the depth of
// the empty floor to give a map of obstacle heights.
//
// It makes two common mistakes and still gets the right answer on most desktop drivers.
// --fixed runs it without them.

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "resources/examples/example.h"

namespace {

using example::check;

constexpr int kWidth = 320, kHeight = 240, kCellSize = 16;
constexpr size_t kPixels[] = {kWidth, kHeight};
constexpr size_t kCells[] = {kWidth / kCellSize, kHeight / kCellSize};
constexpr size_t kCellCount = kCells[0] * kCells[1];
constexpr size_t kFrameBytes = sizeof(cl_int) * kWidth * kHeight;
constexpr size_t kMapBytes = sizeof(cl_int) * kCellCount;
constexpr int kObstacleMm = 100;
constexpr std::chrono::milliseconds kSensorReadout{4}, kPlanning{2};

// Depths and heights are in millimetres. A depth of 0 means that the sensor saw nothing.
constexpr const char* kKernels = R"(
kernel void denoise(global const int* depth, global int* smooth) {
  int x = get_global_id(0), y = get_global_id(1);
  int width = get_global_size(0), height = get_global_size(1);
  int centre = depth[y * width + x], sum = 0, count = 0;
  for (int v = max(y - 3, 0); v <= min(y + 3, height - 1); v++)
    for (int u = max(x - 3, 0); u <= min(x + 3, width - 1); u++) {
      int sample = depth[v * width + u];
      int same_surface = sample != 0 && (centre == 0 || abs(sample - centre) < 80);
      sum += same_surface * sample;
      count += same_surface;
    }
  smooth[y * width + x] = sum / max(count, 1);
}

// A cell's height is the median of its pixels, so that stray ones raise no alarm.
kernel void find_obstacles(global const int* smooth, global const int* floor_depth,
                           global int* heights) {
  int column = get_global_id(0), row = get_global_id(1), columns = get_global_size(0);
  int sorted[CELL * CELL];
  for (int i = 0; i < CELL * CELL; i++) {
    int x = column * CELL + i % CELL, y = row * CELL + i / CELL, at = i;
    int height = floor_depth[y] - smooth[y * columns * CELL + x];
    for (; at > 0 && sorted[at - 1] > height; at--) sorted[at] = sorted[at - 1];
    sorted[at] = height;
  }
  heights[row * columns + column] = sorted[CELL * CELL / 2];
}
)";

int floorDepthAt(int row) { return 4000 - 10 * row; }

/// Stands in for the camera: a box crosses the floor, seen with noise and dropouts.
void readSensor(cl_int* depth, int frame) {
  const int left = frame % (kWidth / 2) * 2;
  unsigned noise = frame;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      noise = noise * 1664525 + 1013904223;
      const bool onBox = x >= left && x < left + 48 && y >= 96 && y < 160;
      const int measured = floorDepthAt(y) - (onBox ? 400 : 0) + static_cast<int>(noise >> 27) - 16;
      depth[y * kWidth + x] = (noise >> 16) % 64 == 0 ? 0 : measured;
    }
  }
  std::this_thread::sleep_for(kSensorReadout);
}

/// Stands in for the path planner. Returns the number of cells that it must avoid.
int planPath(const cl_int* heights) {
  int blocked = 0;
  for (size_t cell = 0; cell < kCellCount; ++cell) blocked += heights[cell] > kObstacleMm;
  std::this_thread::sleep_for(kPlanning);
  return blocked;
}

class ObstacleDetector : example::Pipeline {
 public:
  explicit ObstacleDetector(bool fixed)
      : Pipeline(kKernels, "-DCELL=" + std::to_string(kCellSize)), fixed_(fixed) {
    createBuffers();
    denoise_ = createKernel("denoise", {depthFrame_, smoothDepth_});
    findObstacles_ = createKernel("find_obstacles", {smoothDepth_, floorDepth_, heightMap_});
  }

  ~ObstacleDetector() {
    if (mapReady_) check(clReleaseEvent(mapReady_));
    release({denoise_, findObstacles_}, {depthFrame_, smoothDepth_, floorDepth_, heightMap_});
  }

  int processFrame(int frame) {
    cl_int status = CL_SUCCESS;
    void* depth = clEnqueueMapBuffer(queue_, depthFrame_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                     0, kFrameBytes, 0, nullptr, nullptr, &status);
    check(status);
    readSensor(static_cast<cl_int*>(depth), frame);

    // Mistake 1: until the unmap the frame is the host's, and the device may not see it.
    if (fixed_) check(clEnqueueUnmapMemObject(queue_, depthFrame_, depth, 0, nullptr, nullptr));
    check(clEnqueueNDRangeKernel(queue_, denoise_, 2, nullptr, kPixels, nullptr, 0, nullptr,
                                 nullptr));
    if (!fixed_) check(clEnqueueUnmapMemObject(queue_, depthFrame_, depth, 0, nullptr, nullptr));

    // Mistake 2: every launch makes a new event, and the last frame's is not released.
    if (fixed_ && mapReady_) check(clReleaseEvent(mapReady_));
    check(clEnqueueNDRangeKernel(queue_, findObstacles_, 2, nullptr, kCells, nullptr, 0, nullptr,
                                 &mapReady_));

    void* heights = clEnqueueMapBuffer(queue_, heightMap_, CL_TRUE, CL_MAP_READ, 0, kMapBytes, 1,
                                       &mapReady_, nullptr, &status);
    check(status);
    const int blocked = planPath(static_cast<const cl_int*>(heights));
    check(clEnqueueUnmapMemObject(queue_, heightMap_, heights, 0, nullptr, nullptr));
    check(clFlush(queue_));
    return blocked;
  }

 private:
  void createBuffers() {
    std::vector<cl_int> calibration(kHeight);
    for (int row = 0; row < kHeight; ++row) calibration[row] = floorDepthAt(row);

    cl_int status = CL_SUCCESS;
    depthFrame_ = clCreateBuffer(context_, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, kFrameBytes,
                                 nullptr, &status);
    check(status);
    smoothDepth_ = clCreateBuffer(context_, CL_MEM_READ_WRITE, kFrameBytes, nullptr, &status);
    check(status);
    floorDepth_ = clCreateBuffer(context_, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                 sizeof(cl_int) * kHeight, calibration.data(), &status);
    check(status);
    heightMap_ = clCreateBuffer(context_, CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR, kMapBytes,
                                nullptr, &status);
    check(status);
  }

  bool fixed_;
  cl_kernel denoise_ = nullptr, findObstacles_ = nullptr;
  cl_mem depthFrame_ = nullptr, smoothDepth_ = nullptr, floorDepth_ = nullptr, heightMap_ = nullptr;
  cl_event mapReady_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  const example::Options options = example::parseOptions(argc, argv);
  ObstacleDetector detector(options.fixed);
  long long blocked = 0;
  for (int frame = 0; frame < options.frames; ++frame) {
    const example::FramePace pace;
    blocked += detector.processFrame(frame);
  }
  std::printf("%d frames, %lld blocked cells\n", options.frames, blocked);
}
