#include "capture/probe/plan.h"

#include <array>
#include <utility>

namespace bufscope::probe {
namespace {

/// Allocators keep pools for tiny objects, and give large ones pages of their own.
constexpr std::size_t kTiny = 100;
constexpr std::size_t kSmall = 2 * kPage;
constexpr std::size_t kLarge = 8 << 20;

/// What drivers ask of an array's address and size: a page, a cache line, what malloc gives, none.
constexpr std::array<std::size_t, 4> kAlignments{kPage, 64, 16, 1};
constexpr std::array<std::uint64_t, 4> kDriverOwned{
    0, wire::kAllocHostPointer, wire::kCopyHostPointer,
    wire::kAllocHostPointer | wire::kCopyHostPointer};
/// Small and large, with round rows and with ragged ones.
constexpr std::array<std::pair<std::size_t, std::size_t>, 4> kShapes{
    {{64, 32}, {67, 33}, {1024, 1024}, {1027, 1025}}};

}  // namespace

std::vector<MemoryConfig> plannedConfigs() {
  std::vector<MemoryConfig> plan;
  for (const std::size_t size : {kSmall, kLarge})
    for (const std::size_t alignment : kAlignments)
      for (const std::size_t excess : kAlignments)
        plan.push_back({wire::kUseHostPointer, size + excess % kPage, alignment, 0,
                        size == kLarge && excess == alignment});
  for (const std::uint64_t flags : kDriverOwned)
    for (const std::size_t size : {kTiny, kSmall, kSmall + 1, kLarge})
      plan.push_back({flags, size, 0, 0, size == kLarge});

  const auto addImages = [&plan](std::uint64_t flags, std::size_t alignment) {
    for (const auto& [width, height] : kShapes)
      plan.push_back({flags, width * height * kPixelBytes, alignment, width, width == 1024});
  };
  for (const std::size_t alignment : {kPage, std::size_t{64}, kPixelBytes})
    addImages(wire::kUseHostPointer, alignment);
  for (const std::uint64_t flags : kDriverOwned) addImages(flags, 0);

  for (const std::size_t alignment : {kPage, std::size_t{64}, std::size_t{16}})
    for (const std::size_t size : {kSmall, kLarge})
      plan.push_back({0, size, alignment, 0, false, wire::Allocator::ArmImport});
  for (const auto allocator : {wire::Allocator::CoarseSvm, wire::Allocator::FineSvm})
    for (const std::size_t size : {kSmall, kLarge})
      plan.push_back({0, size, 0, 0, size == kLarge, allocator});
  return plan;
}

}  // namespace bufscope::probe
