#pragma once

#include <array>
#include <string>
#include <string_view>

#include "capture/wire/varint.h"

// Numbers and texts, one after another.
namespace bufscope {

template <typename T>
void appendNumber(std::string& out, T value) {
  std::array<char, wire::kMaxVarint> room;
  out.append(room.data(), wire::putVarint(room.data(), static_cast<std::uint64_t>(value)));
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
