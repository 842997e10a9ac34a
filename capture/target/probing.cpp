#include "capture/target/probing.h"

#include <poll.h>

#include <algorithm>
#include <cstdio>

#include "capture/posix/signals.h"
#include "capture/probe/cache.h"
#include "capture/probe/runner.h"
#include "capture/wire/clock.h"
#include "capture/wire/stream_format.h"

namespace bufscope::target {
namespace {

using probe::timeLimit;
using std::chrono::seconds;
using wire::ProbeEnding;

constexpr std::size_t kMaxDevices = 32;
/// Many programs end only by Ctrl+C, and would never be probed if that skipped it outright.
constexpr seconds kLimitAfterInterrupt(3);
/// A program that ends sooner is not disturbed.
constexpr std::uint64_t kLongRun = 2 * wire::kSecond;
/// When to explain the wait.
constexpr std::uint64_t kLongWait = 10 * wire::kSecond;

bool userWantsOut(Signals& signals, int requests, std::uint64_t interruptedAt) {
  while (const auto signal = signals.next())
    if (posix::asksToEnd(*signal)) return true;
  pollfd input{requests, POLLIN, 0};
  if (poll(&input, 1, 0) <= 0) return false;
  std::uint8_t request = 0;
  if (read(requests, &request, 1) != 1) return true;
  // bufscope's word of the Ctrl+C that ended the program may come late.
  if (request == SIGINT && interruptedAt != 0 && wire::now() - interruptedAt < wire::kSecond)
    return false;
  return request == wire::kStopRequest || posix::asksToEnd(request);
}

}  // namespace

void Probing::noteDevice(const wire::Record& device, const probe::DriverSetup& setup) {
  if (!on_ || keys_.size() >= kMaxDevices) return;
  const auto parts = device.textParts(3);
  probe::DeviceName name{std::string(parts[0]), std::string(parts[1]), std::string(parts[2])};
  std::string key = probe::cacheKey(name, setup);
  if (!keys_.insert(key).second) return;
  if (const auto cached = probe::loadCached(key))
    stream_.add(wire::ProbeRecord(*cached).at(device.time));
  else
    unmeasured_.push_back({std::move(key), std::move(name), setup, wire::now()});
}

void Probing::takeEarlyResult() {
  const wire::ProbeResult result = early_.get();
  // Anything less may be the program's doing, and would stand for the rest of the run.
  if (result.ending != ProbeEnding::Finished) return;
  stream_.add(wire::ProbeRecord(result).at(stream_.lastTime()));
  unmeasured_[triedEarly_ - 1].isInStream = true;
}

void Probing::measureBesideProgram(bool mayBegin) {
  if (early_.valid() && early_.wait_for(seconds(0)) == std::future_status::ready) takeEarlyResult();
  if (early_.valid() || !mayBegin || triedEarly_ == unmeasured_.size() ||
      wire::now() - unmeasured_[triedEarly_].seenAt < kLongRun)
    return;
  stream_.add(wire::Kind::Remark, 0, {},
              "This driver was probed while the program ran, which may have slowed a few seconds "
              "of it. Running `bufscope probe` first avoids that.");
  early_ = std::async(std::launch::async, [this, device = unmeasured_[triedEarly_++]] {
    return probe::measure(device.name, device.setup, timeLimit(),
                          [this] { return givenUp_.load(); });
  });
}

void Probing::giveUp() {
  givenUp_ = true;
  if (early_.valid()) takeEarlyResult();
}

void Probing::measureTheRest(Signals& signals, int requests, std::uint64_t interruptedAt) {
  // What was measured beside the program is measured again for the cache, with nothing to slow it.
  giveUp();
  // The results get this time, so that the run looks no longer than it was.
  const std::uint64_t end = stream_.lastTime();
  const seconds limit =
      interruptedAt != 0 ? std::min(timeLimit(), kLimitAfterInterrupt) : timeLimit();
  bool explained = false;
  const auto shouldSkip = [&] {
    if (wire::now() > end + kLongWait && !std::exchange(explained, true))
      std::fputs("bufscope: still probing the driver; press Ctrl+C to skip that\n", stderr);
    return userWantsOut(signals, requests, interruptedAt);
  };
  for (const Unmeasured& device : unmeasured_) {
    stream_.flush();  // The capture is whole even if this process is killed now.
    if (stream_.failure() != 0) return;
    const wire::ProbeResult result = probe::measure(device.name, device.setup, limit, shouldSkip);
    if (!device.isInStream) stream_.add(wire::ProbeRecord(result).at(end));
    if (result.ending == ProbeEnding::Skipped) return;
    // A device that was unusable may only have been busy, and a hurried probe had no fair chance.
    const bool hurried = result.ending == ProbeEnding::TimedOut && limit < timeLimit();
    if (result.ending != ProbeEnding::Unusable && !hurried) probe::storeCached(device.key, result);
  }
}

}  // namespace bufscope::target
