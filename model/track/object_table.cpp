#include "model/track/object_table.h"

#include <algorithm>
#include "capture/wire/allocations.h"

namespace bufscope {
namespace {

std::shared_ptr<Object> makeObject(ObjectType type) {
  switch (type) {
    // clang-format off
    case ObjectType::Queue: return std::make_shared<Queue>();
    case ObjectType::Memory: return std::make_shared<Memory>();
    case ObjectType::Kernel: return std::make_shared<Kernel>();
    case ObjectType::Event: return std::make_shared<Event>();
    case ObjectType::CommandBuffer: return std::make_shared<CommandBuffer>();
    default: return std::make_shared<Object>();
      // clang-format on
  }
}

}  // namespace

std::optional<ObjectType> typeOf(wire::Field field) {
  using wire::Field;
  switch (field) {
    // clang-format off
    case Field::Context: return ObjectType::Context;
    case Field::Queue: return ObjectType::Queue;
    case Field::Memory:
    case Field::Source:
    case Field::Destination:
    case Field::Parent: return ObjectType::Memory;
    case Field::Program: return ObjectType::Program;
    case Field::Kernel: return ObjectType::Kernel;
    case Field::Event:
    case Field::Wait: return ObjectType::Event;
    case Field::Sampler: return ObjectType::Sampler;
    case Field::CommandBuffer: return ObjectType::CommandBuffer;
    default: return std::nullopt;
      // clang-format on
  }
}

std::string_view nameOf(ObjectType type) {
  constexpr std::array<std::string_view, kObjectTypes> kNames{
      "context", "queue", "buffer", "program", "kernel", "event", "sampler", "command buffer"};
  return kNames.at(number(type));
}

Object* ObjectTable::find(ObjectType type, std::uint64_t handle) const {
  const auto& objects = tables_[number(type)].objects;
  const auto found = objects.find(handle);
  if (found == objects.end()) return nullptr;
  Object& object = *found->second;
  return object.isAlive() || object.released.call > forgottenBefore_ ? &object : nullptr;
}

Object& ObjectTable::create(ObjectType type, std::uint64_t handle, const Moment& moment) {
  Table& table = tables_[number(type)];
  if (table.objects.size() >= table.sweepAt) sweep(table);
  Object& object = *(table.objects[handle] = makeObject(type));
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
    std::erase_if(table.objects, [kept = *oldestKept](const auto& entry) {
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
