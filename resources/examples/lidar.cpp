#include "resources/examples/lidar.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstring>
#include <thread>

#include "resources/examples/example.h"

#ifdef HAVE_LIBURING
#include <liburing.h>
#endif

namespace example {
namespace {

constexpr unsigned kPackets = 16;
constexpr std::size_t kPacketBytes = Lidar::kScanBytes / kPackets;
constexpr float kFieldOfView = 1.6F;
constexpr std::chrono::milliseconds kSweepTime{4};

void expectBytes(const char* action, long result, std::size_t bytes, int error = errno) {
  if (result == static_cast<long>(bytes)) return;
  fail(std::string("cannot ") + action + ": " + (result < 0 ? std::strerror(error) : "cut short"));
}

}  // namespace

#ifdef HAVE_LIBURING

class Lidar::Ring {
 public:
  // Containers and hardened kernels often refuse io_uring.
  Ring() : isSetUp_(io_uring_queue_init(kPackets, &ring_, 0) == 0) {}
  Ring(const Ring&) = delete;
  ~Ring() {
    if (isSetUp_) io_uring_queue_exit(&ring_);
  }

  /// Reads a scan's packets all at once. False if the kernel would not.
  bool readScan(int stream, char* destination) {
    if (!isSetUp_) return false;
    for (std::size_t at = 0; at < kScanBytes; at += kPacketBytes)
      io_uring_prep_read(io_uring_get_sqe(&ring_), stream, destination + at, kPacketBytes, at);
    if (io_uring_submit(&ring_) != kPackets) fail("cannot submit reads to io_uring");

    bool whole = true;
    for (unsigned packet = 0; packet < kPackets; ++packet) {
      io_uring_cqe* completion = nullptr;
      int result = -EINTR;
      while (result == -EINTR) result = io_uring_wait_cqe(&ring_, &completion);
      if (result != 0) fail(std::string("cannot wait for io_uring: ") + std::strerror(-result));
      // Before Linux 5.6 there are rings, but this kind of read is unknown.
      if (completion->res == -EINVAL)
        whole = false;
      else
        expectBytes("read a packet", completion->res, kPacketBytes, -completion->res);
      io_uring_cqe_seen(&ring_, completion);
    }
    return whole;
  }

 private:
  io_uring ring_{};
  bool isSetUp_;
};

#else

class Lidar::Ring {
 public:
  bool readScan(int /*stream*/, char* /*destination*/) { return false; }
};

#endif

Lidar::Lidar()
    : stream_(memfd_create("lidar", MFD_CLOEXEC)),
      scan_(kReturns),
      ring_(std::make_unique<Ring>()) {
  if (stream_ < 0) fail(std::string("cannot open the lidar: ") + std::strerror(errno));
}

Lidar::~Lidar() { close(stream_); }

float Lidar::wallDistance(int frame) { return 8 - 0.02F * static_cast<float>(frame % 200); }

void Lidar::sweep(int frame) {
  auto noise = static_cast<unsigned>(frame);
  for (std::size_t column = 0; column < kColumns; ++column) {
    const float bearing = kFieldOfView * (static_cast<float>(column) / kColumns - 0.5F);
    const float range = wallDistance(frame) / std::cos(bearing);
    for (std::size_t beam = 0; beam < kBeams; ++beam) {
      noise = noise * 1664525 + 1013904223;
      scan_[beam * kColumns + column] = {range + 0.001F * static_cast<float>(noise >> 29), bearing};
    }
  }
  const long written = pwrite(stream_, scan_.data(), kScanBytes, 0);
  expectBytes("send a scan", written, kScanBytes);
  std::this_thread::sleep_for(kSweepTime);
}

void Lidar::receive(int frame, void* destination) {
  sweep(frame);
  if (ring_->readScan(stream_, static_cast<char*>(destination))) return;
  lseek(stream_, 0, SEEK_SET);
  const long received = read(stream_, destination, kScanBytes);
  expectBytes("read a scan", received, kScanBytes);
}

}  // namespace example
