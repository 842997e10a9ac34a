#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <string_view>

// Reading the program's arguments, which may point anywhere, without a fault.
namespace bufscope::agent {

bool isReadable(const void* address, std::size_t size);
/// For what the driver is about to read anyway. A page that this thread has found readable within
/// the last millisecond is taken to be so still, which saves a system call.
bool isArgumentReadable(const void* address, std::size_t size);
/// Pages may now lose their access at any time, as guarded ones do.
void distrustReadablePages();

/// Up to `limit` characters. Empty if the string, as far as that, runs into unreadable memory.
std::optional<std::string_view> readableString(const char* text, std::size_t limit);

template <typename T>
std::optional<T> readValue(const void* address) {
  if (!isReadable(address, sizeof(T))) return std::nullopt;
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

}  // namespace bufscope::agent
