#include "model/sharing/copies.h"

#include <algorithm>

#include "model/sharing/verdict.h"

namespace bufscope {
namespace {

/// Faster than any link to a device.
constexpr std::uint64_t kMostBytesPerNanosecond = 500;

}  // namespace

std::optional<HandOver> handOverOf(const Command& command, Interval interval, bool estimated) {
  const bool maps = command.action() == wire::Action::Map;
  if ((!maps && command.action() != wire::Action::Unmap) || command.uses.empty())
    return std::nullopt;
  const bool moves = maps ? (command.flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0
                          : (command.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  const Use& use = command.uses.front();
  if (!moves || use.region.bytes() == 0) return std::nullopt;
  return HandOver{use.memory, !maps, use.region.bytes(), interval, !estimated};
}

Time expectedCopyTime(const Device& device, const Memory& root, std::uint64_t bytes,
                      bool toDevice) {
  if (!device.probe) return 0;
  const auto perMebibyte = toDevice ? device.probe->unmapNanosecondsPerMiB(traitsOf(root))
                                    : device.probe->mapNanosecondsPerMiB(traitsOf(root));
  constexpr double kLongest = 1e15;
  return static_cast<Time>(
      std::clamp(perMebibyte.value_or(0) * static_cast<double>(bytes) / (1 << 20), 0.0, kLongest));
}

std::optional<CopyCost> costOfCopy(const HandOver& handOver, const Device& device) {
  const Time took = handOver.interval.end - handOver.interval.start;
  if (took < static_cast<Time>(handOver.bytes / kMostBytesPerNanosecond)) return std::nullopt;
  if (handOver.timed) return CopyCost{took, true};
  return CopyCost{std::min(
      took, expectedCopyTime(device, handOver.memory->root(), handOver.bytes, handOver.toDevice))};
}

}  // namespace bufscope
