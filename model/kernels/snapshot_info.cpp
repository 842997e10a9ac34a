#include "model/kernels/snapshot_info.h"

#include <fmt/format.h>

#include "capture/wire/encoding.h"

namespace bufscope {
namespace {

void forEachNumberOfBox(auto& box, auto visit) {
  for (auto* each :
       {&box.offset, &box.rowBytes, &box.rows, &box.rowPitch, &box.slices, &box.slicePitch})
    visit(*each);
}

void forEachNumberOfStep(auto& step, auto visit) {
  visit(step.kind);
  forEachNumberOfBox(step.region, visit);
  visit(step.call);
  visit(step.stack);
  visit(step.thread);
  visit(step.source);
  visit(step.isKept);
}

}  // namespace

bool contains(const wire::Box& region, std::uint64_t offset) {
  if (offset < region.offset || offset >= region.end()) return false;
  offset -= region.offset;
  if (region.slices > 1 && region.slicePitch != 0) offset %= region.slicePitch;
  if (region.rows <= 1 || region.rowPitch == 0) return offset < region.rowBytes;
  return offset / region.rowPitch < region.rows && offset % region.rowPitch < region.rowBytes;
}

std::uint64_t MemoryHistory::rootOffsetOf(std::uint64_t offset) const {
  if (placement.rowBytes == 0 || placement.rows == 0 || offset < placement.rowBytes)
    return placement.offset + offset;
  const std::uint64_t row = offset / placement.rowBytes;
  return placement.offset + row / placement.rows * placement.slicePitch +
         row % placement.rows * placement.rowPitch + offset % placement.rowBytes;
}

std::string encode(const MemoryHistory& history) {
  std::string out;
  const auto write = [&out](auto value) { appendNumber(out, value); };
  forEachNumberOfBox(history.placement, write);
  write(history.reading);
  for (const WriteStep& step : history.steps) forEachNumberOfStep(step, write);
  return out;
}

MemoryHistory decodeHistory(std::string_view bytes) {
  constexpr std::size_t kMostSteps = 256;
  wire::ByteReader in(bytes);
  const auto read = [&in](auto& value) { readNumber(in, value); };
  MemoryHistory history;
  forEachNumberOfBox(history.placement, read);
  read(history.reading);
  while (!in.atEnd() && !in.failed() && history.steps.size() < kMostSteps) {
    WriteStep& step = history.steps.emplace_back();
    forEachNumberOfStep(step, read);
    step.kind = std::min(step.kind, WriteStep::Kind::Forgotten);
  }
  return in.failed() ? MemoryHistory{.steps = {{WriteStep::Kind::Forgotten, {0, UINT64_MAX}}}}
                     : history;
}

std::optional<std::size_t> SnapshotInfo::parameterOf(std::size_t memory) const {
  for (std::size_t index = 0; index < kept.arguments.size(); ++index)
    if (kept.arguments[index].kind == wire::KeptArgument::Kind::Memory &&
        kept.arguments[index].memory == memory)
      return index;
  return std::nullopt;
}

std::string SnapshotInfo::parameterName(std::size_t index) const {
  return index < parameters.size() && !parameters[index].name.empty()
             ? parameters[index].name
             : fmt::format("argument {}", index);
}

std::string SnapshotInfo::whyMissing(std::size_t memory, wire::SnapshotPart part) const {
  const bool isAfter = part == wire::SnapshotPart::After;
  if (!(isAfter ? memories[memory].after : memories[memory].before).empty()) return "";
  const wire::KeptMemory& wanted = kept.memories[memory];
  if (wanted.notKept != wire::NotKept::None) return std::string(reasonOf(wanted.notKept));
  if (isAfter && wanted.isDeclaredInput) return "the kernel declares it read-only";
  return isAfter && !memories[memory].before.empty()
             ? "the launch was not seen to end, or a size limit was reached"
             : "the launch was not seen to begin, or a size limit was reached";
}

std::string_view reasonOf(wire::NotKept why) {
  switch (why) {
    case wire::NotKept::SizeLimit:
      return "--snapshot-limit was reached";
    case wire::NotKept::TooMany:
      return "a process keeps at most 100,000";
    case wire::NotKept::NoMemory:
      return "there was not enough memory for a copy";
    case wire::NotKept::TooLarge:
      return "an argument may have at most 1 GiB, and the values together 64 KiB";
    case wire::NotKept::ManySizes:
      return "their call site had had 64 other sizes, and larger ones";
    case wire::NotKept::CommandBuffer:
      return "a command buffer holds the launch";
    default:
      return "OpenCL offers no way to read it";
  }
}

}  // namespace bufscope
