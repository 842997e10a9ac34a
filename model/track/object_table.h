#pragma once

#include <array>
#include <unordered_map>

#include "model/track/objects.h"

namespace bufscope {

std::optional<ObjectType> typeOf(wire::Field field);
std::string_view nameOf(ObjectType type);

/// One process's handles. A released object stays until its address is reused, to be blamed for.
class ObjectTable {
 public:
  /// The object that the handle names or last named. Null if there is none, or none for sure.
  Object* find(ObjectType type, std::uint64_t handle) const;
  template <typename T>
  T* find(std::uint64_t handle) const {
    return static_cast<T*>(find(T::kType, handle));
  }

  Object& create(ObjectType type, std::uint64_t handle, const Moment& moment);
  Object& findOrAdopt(ObjectType type, std::uint64_t handle, const Moment& moment);
  template <typename T>
  std::shared_ptr<T> share(std::uint64_t handle, const Moment& moment) {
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

  template <typename Visit>
  void forEach(ObjectType type, Visit visit) const {
    for (const auto& [handle, object] : tables_[number(type)].objects) visit(*object);
  }

 private:
  /// Per type. Past this many, the older half of the released objects is forgotten.
  static constexpr std::size_t kMaxReleased = 1 << 16;

  struct Table {
    std::unordered_map<std::uint64_t, std::shared_ptr<Object>> objects;
    std::size_t sweepAt = kMaxReleased;
  };

  void sweep(Table& table);

  std::array<Table, kObjectTypes> tables_;
  std::map<std::uint64_t, std::uint64_t> allocationEnds_;  ///< By start.
  CallId forgottenBefore_{};
};

}  // namespace bufscope
