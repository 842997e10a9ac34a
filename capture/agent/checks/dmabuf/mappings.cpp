#include "capture/agent/checks/dmabuf/mappings.h"

#include <atomic>

#include "capture/agent/base/locks.h"

namespace bufscope::agent {
namespace {

constexpr std::size_t kMostMappings = 1024;

struct Mappings : std::vector<DeviceMapping> {};

/// The same ranges, each in a slot that it keeps. A free slot ends at 0.
struct Slot {
  std::atomic<std::uintptr_t> begin = 0;
  std::atomic<std::uintptr_t> end = 0;
};
constinit std::array<Slot, kMostMappings> slots{};
constinit std::atomic<std::size_t> slotsUsed = 0;
constinit bool hasDroppedAny = false;

}  // namespace

const std::vector<DeviceMapping>& deviceMappings() { return immortal<Mappings>(); }

void addMapping(const DeviceMapping& mapping) {
  // An older one there has been unmapped unseen.
  removeMappingsAt(mapping.addresses);
  std::size_t free = 0;
  while (free < slotsUsed && slots[free].end != 0) ++free;
  hasDroppedAny |= free == kMostMappings;
  if (free == kMostMappings) return;
  slots[free].begin = mapping.addresses.begin;
  slots[free].end = mapping.addresses.end;
  if (free == slotsUsed) ++slotsUsed;
  immortal<Mappings>().push_back(mapping);
}

bool areAllMappingsKnown() { return !hasDroppedAny; }

void removeMappingsAt(Range range) {
  for (std::size_t i = 0; i < slotsUsed; ++i)
    if (range.meets({slots[i].begin, slots[i].end})) slots[i].end = 0;
  std::erase_if(immortal<Mappings>(),
                [=](const DeviceMapping& each) { return each.addresses.meets(range); });
}

bool mayMeetMapping(Range range) {
  for (std::size_t i = 0; i < slotsUsed; ++i)
    if (range.meets({slots[i].begin, slots[i].end})) return true;
  return false;
}

Place Place::at(std::uint64_t address, std::uint64_t size) {
  for (const DeviceMapping& mapping : deviceMappings())
    if (mapping.of.kind == Descriptor::Kind::DmaBuf && address >= mapping.addresses.begin &&
        address < mapping.addresses.end)
      return {address, size, mapping.of.identity,
              mapping.offset + (address - mapping.addresses.begin)};
  return {address, size};
}

void Place::addTo(RecordBuilder& record) const {
  if (address != 0) record.add(wire::Field::HostAddress, address);
  if (dmaBuf != 0) record.add(wire::Field::DmaBuf, dmaBuf);
  if (offset != 0) record.add(wire::Field::DmaBufOffset, offset);
  if (size != 0) record.add(wire::Field::Size, size);
}

}  // namespace bufscope::agent
