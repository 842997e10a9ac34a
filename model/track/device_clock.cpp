#include "model/track/device_clock.h"

#include <algorithm>

namespace bufscope {
namespace {

/// No clock reads less than this: such times are placeholders.
constexpr std::uint64_t kEarliestTimestamp = 1000;
/// How much longer than the host's a device's measure may be, for its coarser or faster clock.
Time slackFor(Time span) { return 50'000 + span / 100; }

}  // namespace

std::optional<Interval> DeviceClock::toHost(const Reading& reading) {
  const std::uint64_t start = reading.queued + reading.delay;
  const Time window = reading.seenFinished - reading.enqueueCall.start;
  if (start < kEarliestTimestamp || window < 0 ||
      reading.duration > static_cast<std::uint64_t>(window + slackFor(window)))
    return std::nullopt;
  const Time duration = std::min(static_cast<Time>(reading.duration), window);

  Time earliest = reading.enqueueCall.start;
  Time latest = reading.seenFinished - duration;
  if (reading.delay <= static_cast<std::uint64_t>(latest - earliest)) {
    const auto delay = static_cast<Time>(reading.delay);
    earliest += delay;
    latest = std::clamp(std::min(reading.enqueueCall.end, latest) + delay, earliest, latest);
  }
  // The offset moves only as far as a reading forces it, which also follows drift.
  const Time onHost =
      offset_ ? std::clamp(static_cast<Time>(start + *offset_), earliest, latest) : earliest;
  offset_ = static_cast<std::uint64_t>(onHost) - start;
  return Interval{onHost, onHost + duration};
}

}  // namespace bufscope
