#include "model/contents/value_type.h"

#include <fmt/format.h>

#include <algorithm>

namespace bufscope {
namespace {

constexpr std::size_t kMostComponents = 1 << 14;

ValueType plainBytes() { return {.isKnown = false}; }

std::string componentName(const Member& member, std::uint32_t index) {
  if (member.count == 1) return member.name;
  if (!member.name.empty()) return fmt::format("{}[{}]", member.name, index);
  return member.count <= 4 ? std::string(1, "xyzw"[index]) : fmt::format("s{:x}", index);
}

ValueType typeOfImage(const wire::ImageFormat& format) {
  using enum wire::ChannelNumber;
  const wire::ChannelOrder order = format.channelOrder();
  const wire::ChannelType channel = format.channelType();
  if (format.elementSize() == 0) return plainBytes();
  ValueType type{fmt::format("{} {}", order.name, channel.name), format.elementSize(), {}};
  if (channel.isPacked) {
    type.components = {{.bytes = channel.bytes}};
    return type;
  }
  const NumberKind kind = channel.number == Float ? NumberKind::Float
                          : channel.number == Snorm || channel.number == Signed
                              ? NumberKind::Signed
                              : NumberKind::Unsigned;
  const std::string_view letters = order.name.substr(order.name.size() - order.channels);
  for (std::uint32_t index = 0; index < order.channels; ++index)
    type.components.push_back(
        {order.channels == 1 ? "" : std::string(1, static_cast<char>(letters[index] - 'A' + 'a')),
         kind, channel.bytes, index * channel.bytes,
         channel.number == Unorm || channel.number == Snorm});
  return type;
}

}  // namespace

ValueType typeFrom(std::string name, const ValueLayout& layout) {
  if (layout.members.empty() || layout.size == 0) return plainBytes();
  ValueType type{std::move(name), layout.size, {}};
  for (const Member& member : layout.members) {
    const bool isNumber = std::has_single_bit(member.bytes) && member.bytes <= 8 &&
                          member.kind <= NumberKind::Float &&
                          (member.kind != NumberKind::Float || member.bytes > 1);
    if (!isNumber || member.count == 0 || type.components.size() + member.count > kMostComponents ||
        member.offset + std::uint64_t{member.bytes} * member.count > layout.size)
      return plainBytes();
    for (std::uint32_t index = 0; index < member.count; ++index)
      type.components.push_back({componentName(member, index), member.kind, member.bytes,
                                 member.offset + index * member.bytes});
  }
  if (!layout.members.front().name.empty()) type.members = layout.members;
  return type;
}

ValueType typeNamed(std::string_view name) {
  return typeFrom(std::string(name), layoutNamed(name));
}

ValueType typeOf(const SnapshotInfo& snapshot, std::size_t memory) {
  const wire::KeptMemory& kept = snapshot.kept.memories[memory];
  if (kept.isImage()) return typeOfImage(kept.format);
  const auto index = snapshot.parameterOf(memory);
  if (!index || *index >= snapshot.parameters.size()) return plainBytes();
  const ParameterInfo& parameter = snapshot.parameters[*index];
  std::string name = parameter.type.substr(0, parameter.type.find_last_not_of("* ") + 1);
  ValueType type = parameter.layout.members.empty() ? typeNamed(name)
                                                    : typeFrom(std::move(name), parameter.layout);
  type.start = snapshot.kept.arguments[*index].offset % type.size;
  return type.countIn(kept.size) == 0 ? plainBytes() : type;
}

std::string elementText(const wire::KeptMemory& memory, const ValueType& type, std::uint64_t index,
                        std::size_t component) {
  const auto [width, height, depth] = memory.extent;
  const bool isPixel = memory.isImage() && type.size * width * height * depth == memory.size;
  const std::string text = !isPixel ? fmt::format("[{}]", index)
                           : depth == 1
                               ? fmt::format("({}, {})", index % width, index / width)
                               : fmt::format("({}, {}, {})", index % width, index / width % height,
                                             index / width / height);
  const std::string& name = type.components[component].name;
  return name.empty() ? text : text + '.' + name;
}

}  // namespace bufscope
