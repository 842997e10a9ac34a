#include "capture/agent/record/timing_budget.h"

#include <algorithm>

#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

constexpr std::uint64_t kPrice = wire::kSecond / TimingBudget::kMostPerSecond;
constexpr std::uint64_t kStretch = 100 * wire::kMillisecond;
constexpr std::uint64_t kMostSamplesInStretch = 100;

}  // namespace

bool TimingBudget::times(std::uint32_t stack, std::uint64_t now) {
  if (isSampling_ && now >= stretchBegan_ + kStretch) {
    // Only well below the limit, or a rate near it would go back and forth.
    isSampling_ = 2 * commandsInStretch_ * kPrice > now - stretchBegan_;
    if (isSampling_) spentUntil_ = now + kMostAtOnce * kPrice;
    stretchBegan_ = now;
    commandsInStretch_ = samplesInStretch_ = 0;
  }
  if (!isSampling_) {
    spentUntil_ = std::max(spentUntil_, now) + kPrice;
    if (spentUntil_ <= now + kMostAtOnce * kPrice) return true;
    isSampling_ = true;
    stretchBegan_ = now;
    commandsInStretch_ = samplesInStretch_ = 0;
  }
  ++commandsInStretch_;
  return samples(stack, now);
}

bool TimingBudget::samples(std::uint32_t stack, std::uint64_t now) {
  std::uint64_t& last = lastSamples_[stack % lastSamples_.size()];
  // Once the stretch has had its share, only a site that has long gone without gets more.
  const std::uint64_t period =
      samplesInStretch_ < kMostSamplesInStretch ? kSamplePeriod : wire::kSecond;
  if (last != 0 && now < last + period) return false;
  last = now;
  ++samplesInStretch_;
  return true;
}

}  // namespace bufscope::agent
