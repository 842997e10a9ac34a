#include "model/rules/growth.h"

#include <algorithm>

namespace bufscope {
namespace {

/// A loaded machine may hold a program up for this long.
constexpr Time kShortestStop = 250'000'000;
constexpr Time kLongestStall = 2'000'000'000;

}  // namespace

void Growth::add(const Moment& made) {
  if (heights_.empty()) heights_.push_back({made.time});
  const Height last = heights_.back();
  if (++held_ <= last.held) return;
  const Time time = std::max(made.time, last.time);
  const CallId call = std::max(made.call, lastCall_);
  heights_.push_back(
      {time, held_, time - last.time, last.held == 0 ? 0 : number(call) - number(lastCall_)});
  lastCall_ = call;
  if (heights_.size() == kMostHeights) decimate();
}

/// Keeps heights about a tenth of their age apart, so that a window of any length has several.
void Growth::decimate() {
  const Time now = heights_.back().time;
  std::size_t kept = 0;
  for (std::size_t i = 1; i < heights_.size(); ++i) {
    Height height = heights_[i];
    if (kept > 0 && height.time - heights_[kept - 1].time <= (now - height.time) / 10 + 1'000'000) {
      height.pause = std::max(height.pause, heights_[kept].pause);
      height.calls = std::max(height.calls, heights_[kept--].calls);
    }
    heights_[++kept] = height;
  }
  heights_.resize(kept + 1);
}

std::uint64_t Growth::heightAt(Time time) const {
  const auto after = std::ranges::upper_bound(heights_, time, {}, &Height::time);
  return after == heights_.begin() ? 0 : std::prev(after)->held;
}

bool Growth::isGoingOnSince(Time start, const Moment& now) const {
  const Height& last = heights_.back();
  const Time span = last.time - start;
  const std::uint64_t rise = last.held - heightAt(start);
  if (rise + 1 < kPile) return false;
  // A pool that is bounded reaches its heights ever more rarely.
  constexpr Time kParts = 6;
  for (Time part = 0; part < kParts; ++part) {
    const std::uint64_t step =
        heightAt(start + span * (part + 1) / kParts) - heightAt(start + span * part / kParts);
    if (step == 0 || step < rise / (4 * kParts)) return false;
  }
  Time pause = 0;
  std::uint64_t calls = 0;
  // The first one's pause may lie before the growth began.
  for (auto each = std::ranges::upper_bound(heights_, start, {}, &Height::time) + 1;
       each < heights_.end(); ++each) {
    pause = std::max(pause, each->pause);
    calls = std::max(calls, each->calls);
  }
  constexpr std::uint64_t kSpareCalls = 16;
  return now.time - last.time <= 2 * pause + std::clamp(span / 4, kShortestStop, kLongestStall) &&
         number(now.call) <= number(lastCall_) + 3 * calls + kSpareCalls;
}

bool Growth::isGoingOn(const Moment& now, Time shortest) const {
  if (held_ < kPile || 2 * held_ < heights_.back().held) return false;
  const Time end = heights_.back().time;
  // It may have begun late, or after a burst.
  for (Time span = end - heights_.front().time; span >= shortest;
       span = std::max(span / 2, shortest)) {
    if (isGoingOnSince(end - span, now)) return true;
    if (span == shortest) break;
  }
  return false;
}

bool Growth::hasLongStopped(Time now) const {
  return !heights_.empty() &&
         now - heights_.back().time >
             3 * std::ranges::max(heights_, {}, &Height::pause).pause + kShortestStop;
}

}  // namespace bufscope
