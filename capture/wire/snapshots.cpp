#include "capture/wire/snapshots.h"

#include <algorithm>

#include "capture/wire/encoding.h"
#include "capture/wire/record.h"

namespace bufscope::wire {
namespace {

/// Gives `visit` each number, in the order of the encoding.
void forEachNumberOfSizes(auto& sizes, auto visit) {
  visit(sizes.dimensions);
  for (auto* list : {&sizes.offset, &sizes.global, &sizes.group})
    for (auto& each : *list) visit(each);
}

void forEachNumberOfMemory(auto& memory, auto visit) {
  for (auto* each : {&memory.handle, &memory.storage, &memory.origin, &memory.size, &memory.flags,
                     &memory.address})
    visit(*each);
  for (auto* each : {&memory.imageType, &memory.format.order, &memory.format.type}) visit(*each);
  for (auto& each : memory.extent) visit(each);
  visit(memory.isDeclaredInput);
  visit(memory.notKept);
}

void forEachNumberOfArgument(auto& argument, auto visit) {
  visit(argument.kind);
  visit(argument.size);
  visit(argument.memory);
  visit(argument.offset);
  for (auto& each : argument.sampler) visit(each);
}

bool isSound(const KeptMemory& memory) {
  if (memory.notKept != NotKept::None) return true;
  if (memory.size == 0 || memory.size > kMaxKeptBytes || memory.origin > UINT64_MAX / 2)
    return false;
  if (!memory.isImage()) return true;
  std::uint64_t rest = memory.size;
  for (const std::uint64_t extent : memory.extent) {
    if (extent == 0 || rest % extent != 0) return false;
    rest /= extent;
  }
  return memory.format.elementSize() == 0 || memory.format.elementSize() == rest;
}

bool isSound(const KeptLaunch& launch) {
  const auto isGood = [&launch](const KeptArgument& argument) {
    if (argument.kind == KeptArgument::Kind::Value) return argument.size == argument.bytes.size();
    if (argument.kind != KeptArgument::Kind::Memory)
      return argument.kind <= KeptArgument::Kind::ForeignPointer;
    return argument.memory < launch.memories.size() &&
           (argument.offset == 0 || argument.offset < launch.memories[argument.memory].size);
  };
  return launch.sizes.dimensions >= 1 && launch.sizes.dimensions <= launch.sizes.global.size() &&
         std::ranges::count(launch.sizes.global, 0) == 0 &&
         std::ranges::all_of(launch.arguments, isGood) &&
         std::ranges::all_of(launch.memories, [](const auto& each) { return isSound(each); });
}

}  // namespace

WorkSizes workSizesOf(const Record& inputs, bool isTask) {
  if (isTask) return {.dimensions = 1, .group = {1, 1, 1}};
  WorkSizes sizes;
  if (inputs.has(Field::Unreadable) || inputs.find(Field::WorkSize, sizes.global.size()))
    return sizes;
  inputs.forEach(Field::WorkSize, [&](std::uint64_t size) {
    const std::uint32_t axis = sizes.dimensions++;
    sizes.global[axis] = size;
    sizes.offset[axis] = inputs.find(Field::WorkOffset, axis).value_or(0);
    sizes.group[axis] = inputs.find(Field::GroupSize, axis).value_or(0);
  });
  return sizes;
}

std::string encode(const KeptLaunch& launch) {
  std::string out;
  const auto write = [&out](auto value) { appendNumber(out, value); };
  appendText(out, launch.kernel);
  forEachNumberOfSizes(launch.sizes, write);
  write(launch.arguments.size());
  for (const KeptArgument& argument : launch.arguments) {
    forEachNumberOfArgument(argument, write);
    appendText(out, argument.bytes);
  }
  write(launch.memories.size());
  for (const KeptMemory& memory : launch.memories) forEachNumberOfMemory(memory, write);
  return out;
}

std::optional<KeptLaunch> decodeKeptLaunch(std::string_view bytes) {
  ByteReader in(bytes);
  const auto read = [&in](auto& value) { readNumber(in, value); };
  KeptLaunch launch{std::string(readText(in))};
  forEachNumberOfSizes(launch.sizes, read);
  for (std::uint64_t left = in.varint(); left > 0 && !in.failed(); --left) {
    KeptArgument& argument = launch.arguments.emplace_back();
    forEachNumberOfArgument(argument, read);
    argument.bytes = readText(in);
  }
  for (std::uint64_t left = in.varint(); left > 0 && !in.failed(); --left)
    forEachNumberOfMemory(launch.memories.emplace_back(), read);
  return !in.failed() && isSound(launch) ? std::optional(std::move(launch)) : std::nullopt;
}

}  // namespace bufscope::wire
