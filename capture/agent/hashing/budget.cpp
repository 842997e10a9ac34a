#include "capture/agent/hashing/budget.h"

#include <algorithm>
#include <unordered_map>

#include "capture/agent/base/locks.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/wire/checks.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

constexpr unsigned kEarlyHandOvers = 4;
constexpr std::size_t kMaxSites = 1 << 16;
/// A little under the promised 2%, since cold caches cost the program something too.
constexpr double kDefaultShare = 0.015;
/// What can be saved up. It makes a short run with small buffers exact throughout.
constexpr double kMostCredit = 10.0 * wire::kMillisecond;
/// One pass takes no more of the credit, or the first in each frame would starve the others.
constexpr double kShareOfCredit = 0.25;
constexpr std::uint64_t kCoveragePeriod = 100 * wire::kMillisecond;
/// Nanoseconds. A shorter pass is lost among the costs of the calls around it.
constexpr std::uint64_t kWorthTelling = 5000;

// A thorough check compares everything while that takes under ten seconds, or triples the run.
constexpr double kThoroughTime = 10.0 * wire::kSecond;
constexpr double kThoroughShare = 2.0 / 3;

constinit std::optional<std::uint32_t> askedBudget;
constinit bool askedThorough = false;

struct Budget {
  bool comparesEverything(std::uint64_t now) const {
    if (askedBudget) return *askedBudget >= wire::kWholeBudget;
    return askedThorough &&
           spent < std::max(kThoroughTime, static_cast<double>(now - began) * kThoroughShare);
  }
  /// Gives the credit, with what has accrued until now.
  double accrue(std::uint64_t now) {
    const auto elapsed = static_cast<double>(now - std::exchange(creditedAt, now));
    return credit = std::min(credit + elapsed * share, mostCredit);
  }

  double share = askedBudget ? double(*askedBudget) / wire::kWholeBudget : kDefaultShare;
  double mostCredit = kMostCredit * share / kDefaultShare;
  std::uint64_t began = wire::now();
  double spent = 0;
  bool hasSampled = false;
  std::unordered_map<std::uint32_t, unsigned> handOvers;
  double credit = mostCredit;
  std::uint64_t creditedAt = wire::now();
  double nanosecondsPerByte = 0.2;
  wire::Fact coverage{wire::FactKind::Coverage};
  std::uint64_t coverageToldAt = 0;
};

}  // namespace

void setBudget(std::optional<std::uint32_t> budget, bool thorough) {
  askedBudget = budget;
  askedThorough = thorough;
}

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
  if (budget.comparesEverything(now)) return kExact;
  if (budget.accrue(now) <= 0) return 0;
  return static_cast<Allowance>(budget.credit * kShareOfCredit / budget.nanosecondsPerByte);
}

bool canSpare(std::size_t bytes) {
  Budget& budget = immortal<Budget>();
  const double cost = static_cast<double>(bytes) * budget.nanosecondsPerByte;
  return budget.accrue(wire::now()) - cost >= budget.mostCredit / 2;
}

void spend(std::uint64_t nanoseconds, std::size_t bytes) {
  Budget& budget = immortal<Budget>();
  if (nanoseconds >= kWorthTelling) {
    const std::uint64_t now = wire::now();
    tell({.kind = wire::FactKind::OwnTime, .since = now - nanoseconds, .until = now});
  }
  budget.spent += static_cast<double>(nanoseconds);
  // The exact passes are on top: their debt must not blind the check for long afterwards.
  budget.credit =
      std::max(budget.credit - static_cast<double>(nanoseconds), -budget.mostCredit / 10);
  constexpr std::size_t kEnoughToTime = 32 << 10;
  if (bytes < kEnoughToTime) return;
  const double measured = static_cast<double>(nanoseconds) / static_cast<double>(bytes);
  budget.nanosecondsPerByte += (std::clamp(measured, 0.02, 50.0) - budget.nanosecondsPerByte) / 8;
}

void noteSampled() { immortal<Budget>().hasSampled = true; }

void countCoverage(std::size_t handedOver, std::size_t compared) {
  Budget& budget = immortal<Budget>();
  budget.coverage.size += handedOver;
  budget.coverage.bytes += std::min(compared, handedOver);
  if (wire::now() - budget.coverageToldAt >= kCoveragePeriod) tellCoverage();
}

void tellCoverage() {
  Budget& budget = immortal<Budget>();
  if (budget.coverage.size == 0) return;
  budget.coverage.flags = budget.hasSampled ? 0 : wire::kWhole;
  tell(std::exchange(budget.coverage, {wire::FactKind::Coverage}));
  budget.coverageToldAt = wire::now();
}

}  // namespace bufscope::agent
