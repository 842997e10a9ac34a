#pragma once

#include <string>
#include <string_view>

#include "capture/wire/varint.h"

// Numbers and texts, one after another.
namespace bufscope {

template <typename T>
void appendNumber(std::string& out, T value) {
  auto rest = static_cast<std::uint64_t>(value);
  for (; rest >= 0x80; rest >>= 7) out += static_cast<char>(rest | 0x80);
  out += static_cast<char>(rest);
}

inline void appendText(std::string& out, std::string_view text) {
  appendNumber(out, text.size());
  out += text;
}

template <typename T>
void readNumber(wire::ByteReader& in, T& value) {
  value = static_cast<T>(in.varint());
}

inline std::string_view readText(wire::ByteReader& in) { return in.take(in.varint()); }

}  // namespace bufscope
