#include "model/track/object_table.h"

#include <algorithm>
#include "capture/wire/allocations.h"

namespace bufscope {
namespace {

LocalPtr<Object> makeObject(ObjectType type) {
  switch (type) {
    // clang-format off
    case ObjectType::Queue: return makeLocal<Queue>();
    case ObjectType::Memory: return makeLocal<Memory>();
    case ObjectType::Kernel: return makeLocal<Kernel>();
    case ObjectType::Event: return makeLocal<Event>();
    case ObjectType::CommandBuffer: return makeLocal<CommandBuffer>();
    default: return makeLocal<Object>();
      // clang-format on
  }
}

}  // namespace

std::string_view nameOf(ObjectType type) {
  constexpr std::array<std::string_view, kObjectTypes> kNames{
      "context", "queue", "buffer", "program", "kernel", "event", "sampler", "command buffer"};
  return kNames.at(number(type));
}

Object* ObjectTable::lookUp(const Table& table, std::uint64_t handle) {
  const auto found = table.objects.find(handle);
  return found != table.objects.end() ? table.latest = found->second.get() : nullptr;
}

Object& ObjectTable::create(ObjectType type, std::uint64_t handle, const Moment& moment) {
  Table& table = tables_[number(type)];
  if (table.objects.size() >= table.sweepAt) sweep(table);
  Object& object = *(table.objects[handle] = makeObject(type));
  table.latest = &object;
  object.type = type;
  object.handle = handle;
  object.created = moment;
  object.lastUse = moment.call;
  return object;
}

Object& ObjectTable::findOrAdopt(ObjectType type, std::uint64_t handle, const Moment& moment) {
  if (Object* known = find(type, handle)) return *known;
  Object& object = create(type, handle, moment);
  object.adopted = true;
  return object;
}

Memory* ObjectTable::allocationAt(std::uint64_t address) const {
  const auto next = allocationEnds_.upper_bound(address);
  if (next == allocationEnds_.begin() || std::prev(next)->second <= address) return nullptr;
  Memory* memory = find<Memory>(wire::handleOfAllocation(std::prev(next)->first));
  return memory != nullptr && memory->address == std::prev(next)->first ? memory : nullptr;
}

Memory* ObjectTable::liveAllocationAt(std::uint64_t address) const {
  Memory* memory = allocationAt(address);
  return memory != nullptr && memory->isHeld() ? memory : nullptr;
}

std::vector<MemoryPtr> ObjectTable::placeAllocation(std::uint64_t address, std::uint64_t bytes) {
  std::vector<MemoryPtr> held;
  auto each = allocationEnds_.lower_bound(address);
  if (each != allocationEnds_.begin() && std::prev(each)->second > address) --each;
  for (; each != allocationEnds_.end() && each->first < address + bytes;
       each = allocationEnds_.erase(each))
    if (Memory* memory = liveAllocationAt(each->first)) held.push_back(memory->shared());
  allocationEnds_[address] = address + bytes;
  return held;
}

void ObjectTable::sweep(Table& table) {
  std::vector<CallId> releases;
  for (const auto& [handle, object] : table.objects)
    if (!object->isAlive()) releases.push_back(object->released.call);
  if (releases.size() > kMaxReleased / 2) {
    const auto oldestKept = releases.end() - kMaxReleased / 2;
    std::nth_element(releases.begin(), oldestKept, releases.end());
    absl::erase_if(table.objects, [kept = *oldestKept](const auto& entry) {
      return !entry.second->isAlive() && entry.second->released.call < kept;
    });
    if (&table == &tables_[number(ObjectType::Memory)])
      std::erase_if(allocationEnds_, [&table](const auto& entry) {
        return !table.objects.contains(wire::handleOfAllocation(entry.first));
      });
  }
  table.sweepAt = table.objects.size() + std::max(kMaxReleased / 2, table.objects.size() / 2);
}

}  // namespace bufscope
