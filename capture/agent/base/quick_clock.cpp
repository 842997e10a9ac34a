#include "capture/agent/base/quick_clock.h"

#ifdef __x86_64__
namespace bufscope::agent {

std::uint64_t QuickClock::readRealClock() {
  constexpr std::uint64_t kWindow = wire::kMillisecond / 10;
  // More than this around one reading means that the thread was interrupted.
  constexpr std::uint64_t kMostTicksToRead = 1000;
  const std::uint64_t before = __builtin_ia32_rdtsc();
  const std::uint64_t time = wire::now();
  const std::uint64_t took = __builtin_ia32_rdtsc() - before;
  window_ = 0;
  if (took > kMostTicksToRead) return time;
  base_ = {before + took / 2, time};
  if (const std::uint64_t elapsed = time - anchor_.time; elapsed >= wire::kMillisecond) {
    const std::uint64_t ticks = base_.ticks - anchor_.ticks;
    const std::uint64_t rate = elapsed < wire::kSecond && ticks != 0 ? (elapsed << 32) / ticks : 0;
    // A counter that stops, jumps or changes its pace gives no two rates alike.
    isSteady_ = rate != 0 && (rate > rate_ ? rate - rate_ : rate_ - rate) < rate / 1024;
    rate_ = rate;
    anchor_ = base_;
  }
  if (isSteady_) window_ = (kWindow << 32) / rate_;
  return time;
}

}  // namespace bufscope::agent
#endif
