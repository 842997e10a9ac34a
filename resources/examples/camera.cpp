#include "resources/examples/camera.h"

#include <pthread.h>

#include <chrono>

namespace example {
namespace {

constexpr std::chrono::milliseconds kRegistration{50}, kReadout{4};

}  // namespace

Camera::Camera() : thread_(&Camera::serve, this) {}

Camera::~Camera() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

int Camera::stripeColumn(int frame, int row) { return 40 + frame % 100 * 4 + row / 4; }

void Camera::registerMemory(void* pixels) {
  // A real driver pins the pages and restarts its stream.
  std::this_thread::sleep_for(kRegistration);
  const std::lock_guard lock(mutex_);
  pixels_ = static_cast<std::uint8_t*>(pixels);
}

void Camera::capture(int frame) {
  std::unique_lock lock(mutex_);
  requested_ = frame;
  changed_.notify_all();
  changed_.wait(lock, [this] { return !requested_; });
}

void Camera::serve() {
  pthread_setname_np(pthread_self(), "camera");
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return requested_ || stopping_; });
    if (stopping_) return;
    expose(*requested_);
    requested_.reset();
    changed_.notify_all();
  }
}

void Camera::expose(int frame) {
  auto noise = static_cast<unsigned>(frame);
  for (int row = 0; row < kHeight; ++row) {
    const int stripe = stripeColumn(frame, row);
    for (int column = 0; column < kWidth; ++column) {
      noise = noise * 1664525 + 1013904223;
      const bool lit = column >= stripe && column < stripe + kStripeWidth;
      pixels_[row * kWidth + column] = (lit ? 200 : 20) + (noise >> 27);
    }
  }
  std::this_thread::sleep_for(kReadout);
}

}  // namespace example
