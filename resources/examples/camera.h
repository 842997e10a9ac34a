#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>

namespace example {

/// Stands in for a camera and its driver, which writes frames into registered memory from a thread
/// of its own. It looks at a laser stripe on a conveyor belt. A pixel is one byte of grey.
class Camera {
 public:
  static constexpr int kWidth = 640, kHeight = 480, kStripeWidth = 16;
  static constexpr std::size_t kFrameBytes = std::size_t{kWidth} * kHeight;

  Camera();
  ~Camera();

  /// The column at which the stripe truly begins. It differs from one frame to the next.
  static int stripeColumn(int frame, int row);

  /// Says where frames go from now on. This takes 50 ms, two frames' time.
  void registerMemory(void* pixels);
  /// Returns when the frame is in the registered memory.
  void capture(int frame);

 private:
  void serve();
  void expose(int frame);

  std::uint8_t* pixels_ = nullptr;
  std::optional<int> requested_;
  bool stopping_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_;
};

}  // namespace example
