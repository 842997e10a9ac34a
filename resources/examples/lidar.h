#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace example {

/// Stands in for a lidar on a robot that drives towards a wall. Its scans come through a file
/// descriptor and are read with io_uring, or with read() where the system has none.
class Lidar {
 public:
  struct Return {
    float range;    ///< In metres.
    float bearing;  ///< In radians, from straight ahead.
  };

  static constexpr std::size_t kBeams = 64, kColumns = 2048;
  static constexpr std::size_t kReturns = kBeams * kColumns;
  static constexpr std::size_t kScanBytes = kReturns * sizeof(Return);

  Lidar();
  ~Lidar();

  /// How far ahead the wall truly is. It moves by 2 cm or more from one frame to the next.
  static float wallDistance(int frame);

  /// Has the operating system write the frame's scan to `destination`.
  void receive(int frame, void* destination);

 private:
  class Ring;

  void sweep(int frame);

  int stream_;
  std::vector<Return> scan_;
  std::unique_ptr<Ring> ring_;
};

}  // namespace example
