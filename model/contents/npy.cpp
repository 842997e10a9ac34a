#include "model/contents/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace bufscope {
namespace {

std::string dtypeOf(NumberKind kind, std::uint32_t bytes) {
  return fmt::format("'{}{}{}'", bytes == 1 ? '|' : '<', "uif"[number(kind)], bytes);
}

/// The header is a Python literal, so a name keeps only what cannot end a string.
std::string fieldName(std::string name, std::set<std::string>& taken) {
  std::ranges::replace_if(
      name,
      [](char letter) { return letter < ' ' || letter > '~' || letter == '\'' || letter == '\\'; },
      '_');
  while (name.empty() || !taken.insert(name).second) name += '_';
  return name;
}

std::string dtypeOfStruct(const ValueType& type) {
  std::vector<Member> members = type.members;
  std::ranges::stable_sort(members, {}, &Member::offset);
  std::vector<std::string> fields;
  std::set<std::string> names;
  std::uint32_t end = 0;
  const auto padTo = [&](std::uint32_t offset) {
    if (offset > end) fields.push_back(fmt::format("('', '|V{}')", offset - end));
  };
  for (const Member& member : members) {
    if (member.offset < end) continue;  // Of a union, the first.
    padTo(member.offset);
    fields.push_back(fmt::format("('{}', {}{})", fieldName(member.name, names),
                                 dtypeOf(member.kind, member.bytes),
                                 member.count > 1 ? fmt::format(", ({},)", member.count) : ""));
    end = member.offset + member.bytes * member.count;
  }
  padTo(type.size);
  return fmt::format("[{}]", fmt::join(fields, ", "));
}

std::vector<std::uint64_t> shapeOf(const ValueType& type, const wire::KeptMemory& memory) {
  const auto [width, height, depth] = memory.extent;
  std::vector<std::uint64_t> shape{type.countIn(memory.size)};
  if (memory.isImage() && shape[0] == width * height * depth) {
    shape = {depth, height, width};
    while (shape.size() > 1 && shape.front() == 1) shape.erase(shape.begin());
  }
  if (type.members.empty() && type.components.size() > 1) shape.push_back(type.components.size());
  return shape;
}

std::string npyHeader(const ValueType& type, const wire::KeptMemory& memory) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::string_view kStart("\x93NUMPY\x01\x00", 8);
  const Component& first = type.components.front();
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}",
                  type.members.empty() ? dtypeOf(first.kind, first.bytes) : dtypeOfStruct(type),
                  fmt::join(shapeOf(type, memory), ", "));
  header.append(kAlignment - 1 - (kStart.size() + 2 + header.size()) % kAlignment, ' ') += '\n';
  return std::string(kStart) + static_cast<char>(header.size()) +
         static_cast<char>(header.size() >> 8) + header;
}

}  // namespace

void writeNpy(const Contents& contents, const ValueType& type, const wire::KeptMemory& memory,
              const std::function<void(std::string_view)>& write) {
  write(npyHeader(type, memory));
  // A vector of three leaves its padding behind.
  const std::size_t used =
      type.members.empty() ? type.components.size() * type.components.front().bytes : type.size;
  const std::uint64_t count = type.countIn(contents.size());
  const std::uint64_t step = std::max<std::uint64_t>(32 * wire::kChunkBytes / type.size, 1);
  std::string room;
  std::string packed;
  for (std::uint64_t first = 0; first < count; first += step) {
    const std::string_view bytes =
        contents.read(type.offsetOf(first), std::min(step, count - first) * type.size, room);
    packed.clear();
    for (std::size_t at = 0; used != type.size && at < bytes.size(); at += type.size)
      packed += bytes.substr(at, used);
    write(used != type.size ? packed : bytes);
  }
}

}  // namespace bufscope
