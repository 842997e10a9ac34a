#include "model/kernels/value_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "model/data/wording.h"

namespace bufscope {
namespace {

std::uint64_t bitsOf(std::string_view bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
  return bits;
}

std::int64_t signedOf(std::string_view bytes) {
  const std::size_t unused = 64 - 8 * bytes.size();
  return static_cast<std::int64_t>(bitsOf(bytes) << unused) >> unused;
}

double halfOf(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double size = exponent == 0    ? std::ldexp(fraction, -24)
                      : exponent != 31 ? std::ldexp(fraction + 1024, exponent - 25)
                      : fraction == 0  ? std::numeric_limits<double>::infinity()
                                       : std::numeric_limits<double>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -size : size;
}

std::string memberText(const Member& member, std::string_view bytes) {
  std::vector<std::string> numbers;
  for (std::size_t i = 0; i < member.count; ++i) {
    const std::size_t offset = member.offset + i * member.bytes;
    if (offset + member.bytes > bytes.size()) {
      numbers.emplace_back("…");
      break;
    }
    numbers.push_back(numberText(member.kind, bytes.substr(offset, member.bytes)));
  }
  return fmt::format(fmt::runtime(member.count == 1 ? "{}" : "({})"), fmt::join(numbers, ", "));
}

}  // namespace

ValueLayout layoutNamed(std::string_view type) {
  using enum NumberKind;
  static const std::array<Member, 11> kScalars{{{"char", Signed, 1},
                                                {"uchar", Unsigned, 1},
                                                {"short", Signed, 2},
                                                {"ushort", Unsigned, 2},
                                                {"int", Signed, 4},
                                                {"uint", Unsigned, 4},
                                                {"long", Signed, 8},
                                                {"ulong", Unsigned, 8},
                                                {"half", Float, 2},
                                                {"float", Float, 4},
                                                {"double", Float, 8}}};
  for (const Member& scalar : kScalars)
    for (const std::uint32_t count : {1, 2, 3, 4, 8, 16})
      if (type == (count == 1 ? scalar.name : scalar.name + std::to_string(count)))
        return {scalar.bytes * std::bit_ceil(count), {{"", scalar.kind, scalar.bytes, count}}};
  return {};
}

double numberAt(NumberKind kind, std::string_view bytes) {
  const std::uint64_t bits = bitsOf(bytes);
  if (kind == NumberKind::Signed) return static_cast<double>(signedOf(bytes));
  if (kind != NumberKind::Float) return static_cast<double>(bits);
  return bytes.size() == 8   ? std::bit_cast<double>(bits)
         : bytes.size() == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                             : halfOf(bits);
}

std::string numberText(NumberKind kind, std::string_view bytes) {
  if (kind == NumberKind::Signed) return std::to_string(signedOf(bytes));
  if (kind != NumberKind::Float) return std::to_string(bitsOf(bytes));
  const double value = numberAt(kind, bytes);
  return bytes.size() == 8   ? fmt::format("{}", value)
         : bytes.size() == 4 ? fmt::format("{}", static_cast<float>(value))
                             : fmt::format("{:.5g}", value);
}

std::string valueText(const ValueLayout& layout, const ArgumentValue& value) {
  if (layout.members.empty() || layout.size != value.size) {
    constexpr std::size_t kMostShown = 32;
    std::string text = counted(value.size, "byte") + (value.bytes.empty() ? "" : ":");
    for (const unsigned char byte : value.bytes.substr(0, kMostShown))
      text += fmt::format(" {:02x}", byte);
    return text + (value.bytes.size() > kMostShown ? " …" : "");
  }
  if (layout.members.front().name.empty()) return memberText(layout.members.front(), value.bytes);
  std::vector<std::string> members;
  members.reserve(layout.members.size());
  for (const Member& member : layout.members)
    members.push_back(member.name + " = " + memberText(member, value.bytes));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string extentText(const std::array<std::uint64_t, 3>& extent, std::uint32_t dimensions) {
  std::string text = countText(extent[0]);
  for (std::size_t i = 1; i < std::min<std::size_t>(dimensions, extent.size()); ++i)
    text += " × " + countText(extent[i]);
  return text;
}

}  // namespace bufscope
