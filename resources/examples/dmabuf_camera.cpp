// A V4L2 camera fills dma-bufs, which a Mali GPU imports once and reads with no copy. A kernel
// counts the pixels of each row that are above a threshold, which the CPU keeps in another dma-buf.
//
// Two mistakes work by luck: each frame goes back to the camera while the kernel may still be
// reading it, and the thresholds are written with no DMA_BUF_IOCTL_SYNC. --fixed runs it without.

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <span>
#include <string>

#include "capture/include/bufscope.h"
#include "resources/examples/example.h"

// After example.h, which chooses the version of OpenCL.
#include <CL/cl_ext.h>

namespace {

using example::check;
using example::fail;

constexpr size_t kWidth = 640, kRows = 480, kCountBytes = kRows * sizeof(cl_int);
constexpr unsigned kFrames = 3;

constexpr const char* kKernels = R"(
kernel void count_bright(global const uchar* image, global const uchar* thresholds,
                         global int* counts) {
  int row = get_global_id(0), count = 0;
  for (int x = 0; x < WIDTH; x++) count += image[row * WIDTH + x] > thresholds[row];
  counts[row] = count;
}
)";

/// An open device.
class Device {
 public:
  explicit Device(const char* path) : fd_(open(path, O_RDWR | O_CLOEXEC)) {
    if (fd_ < 0)
      fail(std::string("cannot open ") + path + ": " + std::strerror(errno) +
           ". This needs a board with a camera, a dma-buf heap and a Mali GPU, or the stand-in "
           "for them that docs/imports.md describes.");
  }
  Device(const Device&) = delete;
  ~Device() { close(fd_); }

  int fd() const { return fd_; }

 private:
  int fd_;
};

/// Takes what ioctl returned, so that each request has a line of its own in the inspector.
void require(long result, const char* what) {
  if (result < 0) fail(std::string("cannot ") + what + ": " + std::strerror(errno));
}

/// A dma-buf, and the CPU's mapping of it.
struct DmaBuf {
  DmaBuf() = default;
  DmaBuf(const DmaBuf&) = delete;
  ~DmaBuf() {
    munmap(bytes.data(), bytes.size());
    close(fd);
  }

  void allocate(const Device& heap, size_t size) {
    dma_heap_allocation_data allocation{.len = size, .fd_flags = O_RDWR | O_CLOEXEC};
    require(ioctl(heap.fd(), DMA_HEAP_IOCTL_ALLOC, &allocation), "allocate a dma-buf");
    fd = static_cast<int>(allocation.fd);
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(start == MAP_FAILED ? -1 : 0, "map a dma-buf");
    bytes = {static_cast<cl_uchar*>(start), size};
  }

  void sync(std::uint64_t flags) const {
    dma_buf_sync request{flags};
    require(TEMP_FAILURE_RETRY(ioctl(fd, DMA_BUF_IOCTL_SYNC, &request)), "sync a dma-buf");
  }

  int fd = -1;
  std::span<cl_uchar> bytes;
  cl_mem imported = nullptr;
};

/// The devices are opened first, so that a machine without them says so at once.
struct Board {
  Device camera{"/dev/video0"};
  Device heap{"/dev/dma_heap/system"};
};

class Counter : example::Pipeline {
 public:
  explicit Counter(const Board& board)
      : Pipeline(kKernels, "-DWIDTH=" + std::to_string(kWidth)), camera_(board.camera.fd()) {
    const size_t frameBytes = setUpCamera();
    for (unsigned index = 0; index < kFrames; ++index) {
      frames_[index].allocate(board.heap, frameBytes);
      importToGpu(frames_[index], "frame " + std::to_string(index));
      queueFrame(index);
    }
    thresholds_.allocate(board.heap, kRows);
    importToGpu(thresholds_, "thresholds");
    cl_int status = CL_SUCCESS;
    counts_ = clCreateBuffer(context_, CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR, kCountBytes,
                             nullptr, &status);
    check(status);
    BUFSCOPE_NAME(counts_, "counts");
    countBright_ =
        createKernel("count_bright", {frames_[0].imported, thresholds_.imported, counts_});
    require(ioctl(camera_, VIDIOC_STREAMON, &kType), "start the camera");
  }

  ~Counter() {
    ioctl(camera_, VIDIOC_STREAMOFF, &kType);
    release({countBright_}, {thresholds_.imported, counts_});
    for (const DmaBuf& frame : frames_) check(clReleaseMemObject(frame.imported));
  }

  bool processFrame(int number) {
    const unsigned index = dequeueFrame();
    // The first mistake: these bytes may stay in the CPU's cache.
    setThresholds(number);
    const int expected = countFirstRow(frames_[index]);
    launch(frames_[index]);
    // The second: the kernel has only been enqueued.
    queueFrame(index);
    return firstCount() == expected;
  }

  bool processFrameFixed(int number) {
    const unsigned index = dequeueFrame();
    thresholds_.sync(DMA_BUF_SYNC_START | DMA_BUF_SYNC_WRITE);
    setThresholds(number);
    thresholds_.sync(DMA_BUF_SYNC_END | DMA_BUF_SYNC_WRITE);
    const int expected = countFirstRow(frames_[index]);
    launch(frames_[index]);
    const bool right = firstCount() == expected;
    queueFrame(index);
    return right;
  }

 private:
  static constexpr std::uint32_t kType = V4L2_BUF_TYPE_VIDEO_CAPTURE;

  /// Gives the size of a frame. The kernel reads its first plane, which is the brightness.
  size_t setUpCamera() const {
    v4l2_format format{.type = kType};
    v4l2_pix_format& pixels = format.fmt.pix;
    pixels = {.width = kWidth, .height = kRows, .pixelformat = V4L2_PIX_FMT_GREY};
    require(ioctl(camera_, VIDIOC_S_FMT, &format), "set the camera's format");
    if (pixels.bytesperline != kWidth || pixels.height != kRows)
      fail("the camera does not give 640 x 480 pixels of one byte each");
    v4l2_requestbuffers request{.count = kFrames, .type = kType, .memory = V4L2_MEMORY_DMABUF};
    require(ioctl(camera_, VIDIOC_REQBUFS, &request), "have the camera take dma-bufs");
    return pixels.sizeimage;
  }

  void importToGpu(DmaBuf& buffer, const std::string& name) const {
    cl_device_id device = nullptr;
    cl_platform_id platform = nullptr;
    check(clGetContextInfo(context_, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr));
    check(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr));
    const auto importMemory = reinterpret_cast<decltype(&clImportMemoryARM)>(
        clGetExtensionFunctionAddressForPlatform(platform, "clImportMemoryARM"));
    if (importMemory == nullptr) fail("the OpenCL driver has no clImportMemoryARM");
    const cl_import_properties_arm properties[] = {CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_DMA_BUF_ARM,
                                                   0};
    cl_int status = CL_SUCCESS;
    buffer.imported = importMemory(context_, CL_MEM_READ_ONLY, properties, &buffer.fd,
                                   buffer.bytes.size(), &status);
    check(status);
    BUFSCOPE_NAME(buffer.imported, name.c_str());
  }

  void queueFrame(unsigned index) const {
    v4l2_buffer buffer{.index = index, .type = kType, .memory = V4L2_MEMORY_DMABUF};
    buffer.m.fd = frames_[index].fd;
    require(ioctl(camera_, VIDIOC_QBUF, &buffer), "queue a frame");
  }

  unsigned dequeueFrame() const {
    v4l2_buffer buffer{.type = kType, .memory = V4L2_MEMORY_DMABUF};
    require(TEMP_FAILURE_RETRY(ioctl(camera_, VIDIOC_DQBUF, &buffer)), "dequeue a frame");
    return buffer.index;
  }

  void setThresholds(int number) {
    threshold_ = static_cast<cl_uchar>(100 + number % 50);
    std::ranges::fill(thresholds_.bytes, threshold_);
  }

  /// What the kernel should find.
  int countFirstRow(const DmaBuf& frame) const {
    frame.sync(DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ);
    const auto count = std::ranges::count_if(frame.bytes.first(kWidth),
                                             [this](cl_uchar pixel) { return pixel > threshold_; });
    frame.sync(DMA_BUF_SYNC_END | DMA_BUF_SYNC_READ);
    return static_cast<int>(count);
  }

  void launch(const DmaBuf& frame) {
    check(clSetKernelArg(countBright_, 0, sizeof(cl_mem), &frame.imported));
    check(clEnqueueNDRangeKernel(queue_, countBright_, 1, nullptr, &kRows, nullptr, 0, nullptr,
                                 nullptr));
  }

  /// Waits for the kernel.
  int firstCount() {
    cl_int status = CL_SUCCESS;
    void* counts = clEnqueueMapBuffer(queue_, counts_, CL_TRUE, CL_MAP_READ, 0, kCountBytes, 0,
                                      nullptr, nullptr, &status);
    check(status);
    const int first = *static_cast<const cl_int*>(counts);
    check(clEnqueueUnmapMemObject(queue_, counts_, counts, 0, nullptr, nullptr));
    check(clFlush(queue_));
    return first;
  }

  int camera_;
  std::array<DmaBuf, kFrames> frames_;
  DmaBuf thresholds_;
  cl_uchar threshold_ = 0;
  cl_mem counts_ = nullptr;
  cl_kernel countBright_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  const example::Options options = example::parseOptions(argc, argv);
  const Board board;
  Counter counter(board);
  int right = 0;
  for (int frame = 0; frame < options.frames; ++frame) {
    const example::FramePace pace;
    BUFSCOPE_FRAME();
    right += options.fixed ? counter.processFrameFixed(frame) : counter.processFrame(frame);
  }
  return example::reportFrames(right, options.frames);
}
