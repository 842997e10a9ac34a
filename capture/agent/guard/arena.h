#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <new>

// Memory for the guards' tables. They cannot use malloc: a fault may interrupt it, its heap may be
// guarded, and free() leads back here. All of this needs the lock.
namespace bufscope::agent::guard {

/// Makes sure of `bytes`, and of enough besides for the tables whose size has a limit.
[[nodiscard]] bool reserveRoom(std::size_t bytes);
void* takeBlock(std::size_t bytes);
void returnBlock(void* block, std::size_t bytes);

template <typename T>
struct ArenaAllocator {
  using value_type = T;

  ArenaAllocator() = default;
  template <typename Other>
  ArenaAllocator(const ArenaAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(takeBlock(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { returnBlock(block, count * sizeof(T)); }
  bool operator==(const ArenaAllocator&) const = default;
};

template <typename Key, typename T>
using ArenaMap = std::map<Key, T, std::less<>, ArenaAllocator<std::pair<const Key, T>>>;

/// As immortal(), without malloc.
template <typename T>
T& lasting() {
  alignas(T) static constinit std::array<std::byte, sizeof(T)> storage{};
  static constinit T* instance = nullptr;
  if (instance == nullptr) instance = new (storage.data()) T;
  return *instance;
}

}  // namespace bufscope::agent::guard
