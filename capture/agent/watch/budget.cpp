#include "capture/agent/watch/budget.h"

#include <algorithm>
#include <unordered_map>

#include "capture/agent/follow/memory_lock.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

constexpr unsigned kEarlyHandOvers = 4;
constexpr std::size_t kMaxSites = 1 << 16;
/// A little under the promised 2%, since cold caches cost the program something too.
constexpr double kShareOfRun = 0.015;
/// What can be saved up. It makes a short run with small buffers exact throughout.
constexpr double kMostCredit = 10.0 * wire::kMillisecond;
/// One pass takes no more of the credit, or the first in each frame would starve the others.
constexpr double kShareOfCredit = 0.25;
constexpr std::uint64_t kCoveragePeriod = 100 * wire::kMillisecond;
/// Nanoseconds. A shorter pass is lost among the costs of the calls around it.
constexpr std::uint64_t kWorthTelling = 5000;

struct Budget {
  std::unordered_map<std::uint32_t, unsigned> handOvers;
  double credit = kMostCredit;
  std::uint64_t creditedAt = wire::now();
  double nanosecondsPerByte = 0.2;
  wire::Fact coverage{wire::FactKind::Coverage};
  std::uint64_t coverageToldAt = 0;
};

}  // namespace

bool isEarlyHandOver(std::uint32_t stack) {
  auto& handOvers = immortal<Budget>().handOvers;
  if (handOvers.size() == kMaxSites && !handOvers.contains(stack)) return false;
  unsigned& count = handOvers[stack];
  return count < kEarlyHandOvers && ++count != 0;
}

Allowance allowance(bool early) {
  if (early) return kExact;
  Budget& budget = immortal<Budget>();
  const std::uint64_t now = wire::now();
  const auto elapsed = static_cast<double>(now - std::exchange(budget.creditedAt, now));
  budget.credit = std::min(budget.credit + elapsed * kShareOfRun, kMostCredit);
  if (budget.credit <= 0) return 0;
  return static_cast<Allowance>(budget.credit * kShareOfCredit / budget.nanosecondsPerByte);
}

bool canSpare(std::size_t bytes) {
  const Budget& budget = immortal<Budget>();
  return allowance(false) != 0 &&
         budget.credit - static_cast<double>(bytes) * budget.nanosecondsPerByte >= kMostCredit / 2;
}

void spend(std::uint64_t nanoseconds, std::size_t bytes) {
  Budget& budget = immortal<Budget>();
  if (nanoseconds >= kWorthTelling) {
    const std::uint64_t now = wire::now();
    tell({.kind = wire::FactKind::OwnTime, .since = now - nanoseconds, .until = now});
  }
  // The exact passes are on top: their debt must not blind the check for long afterwards.
  budget.credit = std::max(budget.credit - static_cast<double>(nanoseconds), -kMostCredit / 10);
  constexpr std::size_t kEnoughToTime = 32 << 10;
  if (bytes < kEnoughToTime) return;
  const double measured = static_cast<double>(nanoseconds) / static_cast<double>(bytes);
  budget.nanosecondsPerByte += (std::clamp(measured, 0.02, 50.0) - budget.nanosecondsPerByte) / 8;
}

void countCoverage(std::size_t handedOver, std::size_t compared) {
  Budget& budget = immortal<Budget>();
  budget.coverage.size += handedOver;
  budget.coverage.bytes += std::min(compared, handedOver);
  if (wire::now() - budget.coverageToldAt >= kCoveragePeriod) tellCoverage();
}

void tellCoverage() {
  Budget& budget = immortal<Budget>();
  if (budget.coverage.size == 0) return;
  tell(std::exchange(budget.coverage, {wire::FactKind::Coverage}));
  budget.coverageToldAt = wire::now();
}

}  // namespace bufscope::agent
