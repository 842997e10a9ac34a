#pragma once

#include <algorithm>

#include "capture/wire/api.h"

// Which bytes a call touches, and how. The agent and the tracker must read this alike.
namespace bufscope::wire {

enum class Role : std::uint8_t { Reads, MayWrite, Writes, Maps, Unmaps, Migrates };

/// The fields that describe one side of a transfer, or a map.
struct Side {
  Field memory;
  Field offset = Field::None;
  Field rowPitch = Field::None;
  Field slicePitch = Field::None;
};
inline constexpr Side kSource{Field::Source, Field::SourceOffset, Field::SourceRowPitch,
                              Field::SourceSlicePitch};
inline constexpr Side kDestination{Field::Destination, Field::DestinationOffset,
                                   Field::DestinationRowPitch, Field::DestinationSlicePitch};
inline constexpr Side kMapped{Field::Memory, Field::Offset};

/// Memory that a call names in its own arguments.
struct Operand {
  std::uint64_t name = 0;  ///< A handle, or an address if the call is ApiInfo::byPointer.
  Role role{};
  const Side* part = nullptr;  ///< Null if the call uses all of it.
};

/// A source comes before its destination. A kernel's arguments are not among them.
template <typename Visit>
void forEachOperand(Api api, const Record& inputs, Visit visit) {
  static constexpr Side kFromPointer{Field::SourcePointer};
  static constexpr Side kAtPointer{Field::Pointer};
  const ApiInfo& info = infoOf(api);
  const auto part = [&](const Side& ofObject, const Side& ofAddress, Role role) {
    const Side& side = info.byPointer ? ofAddress : ofObject;
    if (const auto name = inputs.find(side.memory)) visit(Operand{*name, role, &side});
  };
  const auto whole = [&](Role role) {
    inputs.forEach(info.byPointer ? Field::Pointer : Field::Memory, [&](std::uint64_t name) {
      visit(Operand{name, role});
    });
  };
  switch (info.action) {
    case Action::Transfer:
    case Action::RecordTransfer:
      part(kSource, kFromPointer, Role::Reads);
      return part(kDestination, kAtPointer, Role::Writes);
    case Action::Map:
      return part(kMapped, kAtPointer, Role::Maps);
    case Action::Unmap:
      return whole(Role::Unmaps);
    case Action::Launch:
    case Action::RecordLaunch:
      return whole(Role::MayWrite);
    default:
      return whole(Role::Migrates);
  }
}

/// What a kernel does through an argument. It has two answers, since either alone would give false
/// errors: a kernel is blamed only for what is `promised`, and the host only for a change that is
/// not `possible`.
struct KernelRole {
  Role promised;
  Role possible;
};

constexpr KernelRole kernelRole(ArgumentUse declared, bool byPointer, bool readOnlyObject) {
  const Role role = declared == ArgumentUse::Reads    ? Role::Reads
                    : declared == ArgumentUse::Writes ? Role::Writes
                                                      : Role::MayWrite;
  // Pointers in SVM that is itself const may lead back into it.
  return {.promised = readOnlyObject && role == Role::MayWrite ? Role::Reads : role,
          .possible = byPointer ? Role::MayWrite : role};
}

/// One run of bytes, or the rows of a rectangle.
struct Box {
  std::uint64_t offset = 0;
  std::uint64_t rowBytes = 0;
  std::uint64_t rows = 1;
  std::uint64_t rowPitch = 0;
  std::uint64_t slices = 1;
  std::uint64_t slicePitch = 0;

  std::uint64_t bytes() const { return rowBytes * rows * slices; }
  /// One past its last byte.
  std::uint64_t end() const {
    return offset + (slices - 1) * slicePitch + (rows - 1) * rowPitch + rowBytes;
  }
  bool isHuge() const {
    constexpr std::uint64_t kMaxRows = 1 << 20;
    return rows > kMaxRows || (rows != 0 && slices > kMaxRows / rows);
  }
  bool operator==(const Box&) const = default;
};

/// Where memory begins. Only an image has the rest.
struct Layout {
  std::uint64_t start = 0;
  std::uint64_t elementSize = 0;
  std::uint64_t rowPitch = 0;
  std::uint64_t slicePitch = 0;
};

/// The bytes that a transfer's sizes count in: one, or an element of its image.
template <typename LayoutOf>
std::uint64_t unitOf(const Record& inputs, LayoutOf layoutOf) {
  std::uint64_t unit = 1;
  if (!inputs.find(Field::Size, 1)) return unit;
  for (const Field field : {Field::Source, Field::Destination})
    if (const auto handle = inputs.find(field))
      unit = std::max(unit, layoutOf(*handle).elementSize);
  return unit;
}

/// As the call gives them, even if the driver will refuse it.
inline Box bytesOf(const Record& inputs, const Side& side, const Layout& memory,
                   std::uint64_t unit) {
  const auto origin = [&](std::size_t axis) { return inputs.find(side.offset, axis).value_or(0); };
  const auto size = [&](std::size_t axis) { return inputs.find(Field::Size, axis).value_or(1); };
  const bool isImage = memory.elementSize != 0;
  Box box{.offset = memory.start + origin(0) * (isImage ? memory.elementSize : 1),
          .rowBytes = size(0) * (isImage ? memory.elementSize : unit),
          .rows = size(1),
          .slices = size(2)};
  if (!isImage && !inputs.has(side.rowPitch) && !inputs.find(side.offset, 1))
    return {box.offset, box.bytes()};
  box.rowPitch = isImage ? memory.rowPitch : inputs.get(side.rowPitch);
  box.slicePitch = isImage ? memory.slicePitch : inputs.get(side.slicePitch);
  if (box.rowPitch == 0) box.rowPitch = box.rowBytes;
  if (box.slicePitch == 0) box.slicePitch = box.rows * box.rowPitch;
  box.offset += origin(1) * box.rowPitch + origin(2) * box.slicePitch;
  return box;
}

}  // namespace bufscope::wire
