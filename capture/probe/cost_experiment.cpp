#include "capture/probe/cost_experiment.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "capture/wire/clock.h"

namespace bufscope::probe {
namespace {

constexpr std::size_t kMiB = 1 << 20;
/// The quickest counts, since whatever else the machine does can only add time.
constexpr std::uint8_t kRounds = 4;
constexpr std::uint64_t kNever = std::numeric_limits<std::uint64_t>::max();

struct Range {
  template <typename Work>
  void time(Work work) {
    const std::uint64_t start = wire::now();
    work();
    const std::uint64_t taken = wire::now() - start;
    quickest = std::min(quickest, taken);
    slowest = std::max(slowest, taken);
  }
  std::uint64_t beyond(const Range& other) const {
    return quickest - std::min(quickest, other.quickest);
  }

  std::uint64_t quickest = kNever;
  std::uint64_t slowest = 0;
};

struct Times {
  Range map;
  Range unmap;
  Range nextLaunch;
};

Times timesOf(const Bench& bench, const MemoryConfig& config) {
  Subject subject(bench, config);
  const HostMemory host;
  Times times;
  for (std::uint8_t seed = 1; seed <= kRounds; ++seed) {
    subject.kernelWrites(seed);
    Mapping mapping;
    times.map.time([&] { mapping = subject.map(CL_MAP_READ); });
    subject.unmap(mapping.begin);

    mapping = subject.map(CL_MAP_WRITE);
    host.write(mapping.places, marksOf(kRounds + seed));
    times.unmap.time([&] { subject.unmap(mapping.begin); });
    times.nextLaunch.time([&] { subject.kernelReads(); });
  }
  return times;
}

/// It is as ragged as the original, so that the driver treats both alike.
MemoryConfig smallTwinOf(MemoryConfig config) {
  config.bytes =
      config.isImage() ? 2 * config.width * kPixelBytes : 2 * kPage + config.bytes % kPage;
  return config;
}

}  // namespace

void runCostExperiment(const Bench& bench, const MemoryConfig& config, Answer& answer) {
  const MemoryConfig twin = smallTwinOf(config);
  const Times small = timesOf(bench, twin);
  const Times large = timesOf(bench, config);
  // A driver may put the copy off until a kernel needs it. Launches vary too much to count less.
  const bool isPutOff = large.nextLaunch.quickest > small.nextLaunch.slowest;
  const std::uint64_t later = isPutOff ? large.nextLaunch.beyond(small.nextLaunch) : 0;
  const std::size_t bytes = config.bytes - twin.bytes;
  answer.mapCost = large.map.beyond(small.map) * kMiB / bytes;
  answer.unmapCost = (large.unmap.beyond(small.unmap) + later) * kMiB / bytes;
}

std::uint64_t memcpyCost() {
  constexpr std::size_t kCount = 8;
  const std::vector<char> from(kCount * kMiB, 1);
  std::vector<char> to(from.size());
  // Through a pointer that the compiler cannot follow, or it would drop the copy.
  void* (*volatile copy)(void*, const void*, std::size_t) = std::memcpy;
  Range copies;
  for (int round = 0; round < kRounds; ++round)
    copies.time([&] { copy(to.data(), from.data(), to.size()); });
  return copies.quickest / kCount;
}

}  // namespace bufscope::probe
