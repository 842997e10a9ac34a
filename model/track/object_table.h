#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>

#include "model/track/objects.h"

namespace bufscope {

constexpr std::optional<ObjectType> typeOf(wire::Field field) {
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

std::string_view nameOf(ObjectType type);

/// One process's handles. A released object stays until its address is reused, to be blamed for.
class ObjectTable {
 public:
  /// The object that the handle names or last named. Null if there is none, or none for sure.
  Object* find(ObjectType type, std::uint64_t handle) const {
    const Table& table = tables_[number(type)];
    Object* object = table.latest != nullptr && table.latest->handle == handle
                         ? table.latest
                         : lookUp(table, handle);
    return object != nullptr && (object->isAlive() || object->released.call > forgottenBefore_)
               ? object
               : nullptr;
  }
  template <typename T>
  T* find(std::uint64_t handle) const {
    return static_cast<T*>(find(T::kType, handle));
  }

  Object& create(ObjectType type, std::uint64_t handle, const Moment& moment);
  Object& findOrAdopt(ObjectType type, std::uint64_t handle, const Moment& moment);
  template <typename T>
  LocalPtr<T> share(std::uint64_t handle, const Moment& moment) {
    if (handle == 0) return nullptr;
    return std::static_pointer_cast<T>(findOrAdopt(T::kType, handle, moment).shared_from_this());
  }

  /// The allocation that holds `address` or last held it. Null if there is none.
  Memory* allocationAt(std::uint64_t address) const;
  /// Live ones only.
  Memory* liveAllocationAt(std::uint64_t address) const;
  /// In place of any that it overlaps. Gives those of them that were still held.
  std::vector<MemoryPtr> placeAllocation(std::uint64_t address, std::uint64_t bytes);
  /// Whether a pointer that is no live allocation's may be the host's own, and legal for kernels.
  bool takesAnyPointer = false;

  /// A call that the capture does not understand may have made objects at released addresses.
  void forgetReleasedBefore(CallId call) { forgottenBefore_ = call; }

  /// In an order that differs from run to run.
  template <typename Visit>
  void forEach(ObjectType type, Visit visit) const {
    for (const auto& [handle, object] : tables_[number(type)].objects) visit(*object);
  }

 private:
  /// Per type. Past this many, the older half of the released objects is forgotten.
  static constexpr std::size_t kMaxReleased = 1 << 16;

  struct Table {
    absl::flat_hash_map<std::uint64_t, LocalPtr<Object>> objects;
    mutable Object* latest = nullptr;  ///< One call has many ask for the same.
    std::size_t sweepAt = kMaxReleased;
  };

  static Object* lookUp(const Table& table, std::uint64_t handle);
  void sweep(Table& table);

  std::array<Table, kObjectTypes> tables_;
  std::map<std::uint64_t, std::uint64_t> allocationEnds_;  ///< By start.
  CallId forgottenBefore_{};
};

}  // namespace bufscope
