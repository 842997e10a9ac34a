// A robot's lidar pipeline. Each scan is read straight into an array that the device shares, turned
// into points in place, and collated into the free distance along each lane ahead.
//
// It takes a map and an unmap for a way to "sync" that array. That works where the device uses the
// array itself, as on most laptops, and fails where the driver keeps a copy, as Rusticl does on a
// Raspberry Pi 5. --fixed runs it without the mistakes.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <thread>

#include "capture/include/bufscope.h"
#include "resources/examples/example.h"
#include "resources/examples/lidar.h"

namespace {

using example::check;
using example::Lidar;

constexpr size_t kReturns = Lidar::kReturns, kScanBytes = Lidar::kScanBytes;
constexpr size_t kLanes = 40, kCells = kLanes * Lidar::kBeams;
constexpr size_t kLanesByBeams[] = {kLanes, Lidar::kBeams};
constexpr size_t kClearanceBytes = kCells * sizeof(cl_float);
constexpr float kToleranceMetres = 0.01F;
constexpr std::chrono::milliseconds kPlanning{2};

constexpr const char* kKernels = R"(
// From range and bearing to metres ahead and aside.
kernel void assemble(global float2* scan) {
  float2 hit = scan[get_global_id(0)];
  scan[get_global_id(0)] = hit.x * (float2)(cos(hit.y), sin(hit.y));
}

// The nearest point that each beam sees in each of the lanes ahead, 10 cm wide.
kernel void collate(global const float2* scan, global float* clearance) {
  int lane = get_global_id(0), lanes = get_global_size(0), beam = get_global_id(1);
  float left = 0.1f * (lane - lanes / 2), nearest = INFINITY;
  for (int column = 0; column < COLUMNS; column++) {
    float2 point = scan[beam * COLUMNS + column];
    if (point.y >= left && point.y < left + 0.1f) nearest = fmin(nearest, point.x);
  }
  clearance[beam * lanes + lane] = nearest;
}
)";

/// Drivers share only whole pages with the device.
struct alignas(4096) ScanArray {
  Lidar::Return returns[kReturns];
};

/// Stands in for the path planner. Returns whether each lane ends at the wall, as it should.
bool planPath(const cl_float* clearance, int frame) {
  std::this_thread::sleep_for(kPlanning);
  return std::all_of(clearance, clearance + kCells, [frame](float metres) {
    return std::abs(metres - Lidar::wallDistance(frame)) < kToleranceMetres;
  });
}

class LidarPipeline : example::Pipeline {
 public:
  LidarPipeline() : Pipeline(kKernels, "-DCOLUMNS=" + std::to_string(Lidar::kColumns)) {
    cl_int status = CL_SUCCESS;
    scan_ = clCreateBuffer(context_, CL_MEM_USE_HOST_PTR, kScanBytes, array_.get(), &status);
    check(status);
    clearance_ = clCreateBuffer(context_, CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR,
                                kClearanceBytes, nullptr, &status);
    check(status);
    BUFSCOPE_NAME(scan_, "scan");
    BUFSCOPE_NAME(clearance_, "clearance");
    assemble_ = createKernel("assemble", {scan_});
    collate_ = createKernel("collate", {scan_, clearance_});
  }

  ~LidarPipeline() { release({assemble_, collate_}, {scan_, clearance_}); }

  bool processFrame(int frame) {
    cl_int status = CL_SUCCESS;
    // Mistake 1: the array is filled with no map open.
    lidar_.receive(frame, array_.get());
    void* before = clEnqueueMapBuffer(queue_, scan_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                      kScanBytes, 0, nullptr, nullptr, &status);
    check(status);
    check(clEnqueueUnmapMemObject(queue_, scan_, before, 0, nullptr, nullptr));
    check(clEnqueueNDRangeKernel(queue_, assemble_, 1, nullptr, &kReturns, nullptr, 0, nullptr,
                                 nullptr));

    // Mistake 2: this "sync" gives up the points.
    void* between = clEnqueueMapBuffer(queue_, scan_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                       kScanBytes, 0, nullptr, nullptr, &status);
    check(status);
    check(clEnqueueUnmapMemObject(queue_, scan_, between, 0, nullptr, nullptr));
    return collateAndPlan(frame);
  }

  bool processFrameFixed(int frame) {
    cl_int status = CL_SUCCESS;
    // The scan is read between the map and the unmap, through the pointer that the map gave.
    void* mapped = clEnqueueMapBuffer(queue_, scan_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                      kScanBytes, 0, nullptr, nullptr, &status);
    check(status);
    lidar_.receive(frame, mapped);
    check(clEnqueueUnmapMemObject(queue_, scan_, mapped, 0, nullptr, nullptr));
    check(clEnqueueNDRangeKernel(queue_, assemble_, 1, nullptr, &kReturns, nullptr, 0, nullptr,
                                 nullptr));
    // Two kernels on one in-order queue need nothing between them.
    return collateAndPlan(frame);
  }

 private:
  bool collateAndPlan(int frame) {
    check(clEnqueueNDRangeKernel(queue_, collate_, 2, nullptr, kLanesByBeams, nullptr, 0, nullptr,
                                 nullptr));
    cl_int status = CL_SUCCESS;
    void* metres = clEnqueueMapBuffer(queue_, clearance_, CL_TRUE, CL_MAP_READ, 0, kClearanceBytes,
                                      0, nullptr, nullptr, &status);
    check(status);
    const bool right = planPath(static_cast<const cl_float*>(metres), frame);
    check(clEnqueueUnmapMemObject(queue_, clearance_, metres, 0, nullptr, nullptr));
    check(clFlush(queue_));
    return right;
  }

  Lidar lidar_;
  std::unique_ptr<ScanArray> array_ = std::make_unique<ScanArray>();
  cl_mem scan_ = nullptr, clearance_ = nullptr;
  cl_kernel assemble_ = nullptr, collate_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  const example::Options options = example::parseOptions(argc, argv);
  LidarPipeline pipeline;
  int right = 0;
  for (int frame = 0; frame < options.frames; ++frame) {
    const example::FramePace pace;
    BUFSCOPE_FRAME();
    right += options.fixed ? pipeline.processFrameFixed(frame) : pipeline.processFrame(frame);
  }
  return example::reportFrames(right, options.frames);
}
