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

  static void sweep(Table& table);

  std::array<Table, kObjectTypes> tables_;
  CallId forgottenBefore_{};
};

}  // namespace bufscope
