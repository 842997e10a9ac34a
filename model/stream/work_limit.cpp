#include "model/stream/work_limit.h"

#include <fmt/format.h>

#include <cstdlib>
#include <ctime>
#include <utility>

#include "model/data/error.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

std::chrono::nanoseconds readClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

WorkLimit::WorkLimit(std::chrono::nanoseconds free, std::chrono::nanoseconds perMiB)
    : free_(free),
      perMiB_(perMiB),
      start_(readClock(CLOCK_THREAD_CPUTIME_ID)),
      isOff_(std::getenv(kOverride) != nullptr) {}

void WorkLimit::check(std::chrono::nanoseconds excused) {
  // The coarse clock costs next to nothing, and moves every few milliseconds.
  const auto now = readClock(CLOCK_MONOTONIC_COARSE);
  if (isOff_ || std::exchange(lastLook_, now) == now) return;
  const auto allowed = free_ + perMiB_ / (1 << 20) * static_cast<std::int64_t>(packed_);
  if (readClock(CLOCK_THREAD_CPUTIME_ID) - start_ - excused > allowed)
    throw Error(
        fmt::format("the capture is past bufscope's limits: its first {} take more than {} "
                    "to analyse. If you trust it, set {}=1",
                    bytesText(packed_), durationText(allowed.count()), kOverride));
}

}  // namespace bufscope
