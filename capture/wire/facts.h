#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "capture/wire/record.h"

// What the agent has seen in the program's memory: where and when, never the bytes themselves.
// The numbers are part of the file format.
namespace bufscope::wire {

/// A fact that tells of a mistake comes before the record that ends its command's flight.
enum class FactKind : std::uint8_t {
  /// The host touched `memory`. With kWhileMapped it had a map open for that, and with kWhole it
  /// changed each block of it.
  HostAccess = 1,
  /// `command` uses bytes of an array that the host wrote outside any mapped region for writing.
  /// `other` is an invalidating map that came between, and left them as they were.
  StrayBytesUsed = 2,
  /// Memory behind the pointer of the map `command` was touched after the unmap.
  AfterUnmap = 3,
  /// The mapped region of `command`, a map for reading, was written.
  ReadMappingWritten = 4,
  /// The mapped region of `command`, an invalidating map, is as it was when it opened. Without
  /// kWhole the
  /// range is its longest such run.
  MappedRegionUnwritten = 5,
  /// The host's side of `command` was touched before the command was known complete.
  InFlight = 6,
  /// The host memory under `memory`, or else that of the transfer `command`, is gone. `other` is
  /// how, as a HowFreed.
  Freed = 7,
  /// The host loaded from an array where `command` had written the device's copy.
  StaleLoad = 8,
  /// Parameter `other` of the launch `command` kept its bytes, or with kStores did not: then the
  /// range is the longest run that changed.
  KernelEffect = 9,
  /// The emulation made a copy for `command`: to the host, or with kStores to the device.
  Copy = 10,
  /// It threw the contents away for `command`.
  Discard = 11,
  /// Since the last such fact `size` bytes were handed over, and `bytes` of them compared. With
  /// kWhole, the budget has cut nothing short so far. One with kIfCoherent is of `memory` alone.
  Coverage = 12,
  /// The call in progress takes `size` bytes of the host's from `offset` in memory that has only
  /// `bytes`. `other` is what that is, as a HostMemoryKind.
  PastHostMemory = 13,
  /// The host touched `size` bytes that begin `offset` past the end of the mapped region of the map
  /// `command`, or with kBeforeStart that far before it. `bytes` is the mapped region's size.
  OutsideMappedRegion = 14,
  /// The launch in progress can get at the allocation `memory` by a pointer that is stored in
  /// `other`. With no `memory`, by pointers that lead only where it has declared.
  PointerStored = 15,
  /// `command` uses bytes of a dma-buf that changed outside a DMA_BUF_IOCTL_SYNC bracket.
  UnsyncedBytesUsed = 20,
  /// The host touched the frame `other` while it was queued to a camera.
  QueuedFrameTouched = 21,
  /// The upload `command` sends the very bytes that the upload `other` sent to the same place, or
  /// with kStores different ones.
  Upload = 30,
  /// The agent was taking checksums from `since` until `until`.
  OwnTime = 31,
  /// Something goes unjudged here. `other` is why, as a Limit.
  Unjudged = 32,
};

// Fact::flags.
inline constexpr std::uint64_t kStores = 1;
inline constexpr std::uint64_t kWhileMapped = 2;
inline constexpr std::uint64_t kBySystemCall = 4;
inline constexpr std::uint64_t kWhole = 8;
/// Only a part was compared.
inline constexpr std::uint64_t kSampled = 16;
/// It holds only if kernels work on the host's very bytes.
inline constexpr std::uint64_t kIfAliased = 32;
/// Another command may have made the change.
inline constexpr std::uint64_t kAmongOthers = 64;
/// The host wrote those bytes before it opened the mapped region.
inline constexpr std::uint64_t kFilledBefore = 128;
/// The map was not known complete when it was unmapped.
inline constexpr std::uint64_t kNeverAwaited = 256;
/// The host's side of a transfer made the access.
inline constexpr std::uint64_t kByTransfer = 512;
/// It holds only if the host's caches cannot have hidden an earlier write of the device's.
inline constexpr std::uint64_t kIfCoherent = 1024;
/// The object has been released, so its handle may be another's by now.
inline constexpr std::uint64_t kReleased = 2048;

/// It holds only if no kernel that was running has written there.
inline constexpr std::uint64_t kUnlessKernels = 4096;
inline constexpr std::uint64_t kBeforeStart = 8192;

enum class HowFreed : std::uint8_t { Free, Realloc, Munmap, FrameLeft, Unreadable };

enum class HostMemoryKind : std::uint8_t { Heap, Stack, Static, Pages, MappedRegion, Shared };

struct Fact {
  FactKind kind{};
  std::uint64_t flags = 0;
  std::uint64_t memory = 0;   ///< The handle of an object that has no parent.
  std::uint64_t command = 0;  ///< The Field::Followed of a CallBegin.
  std::uint64_t other = 0;
  std::uint64_t offset = 0;  ///< With `size`, the range in which it happened.
  std::uint64_t size = 0;
  std::uint64_t bytes = 0;  ///< At most this many in that range are concerned.
  std::uint64_t since = 0;  ///< It happened between these times.
  std::uint64_t until = 0;
  std::uint64_t stack = 0;  ///< Of the very access, where that was caught.

  bool has(std::uint64_t flag) const { return (flags & flag) != 0; }
};

/// A member that is zero is left out of the record.
inline constexpr std::array<std::pair<Field, std::uint64_t Fact::*>, 10> kFactFields{{
    {Field::Flags, &Fact::flags},
    {Field::Memory, &Fact::memory},
    {Field::Followed, &Fact::command},
    {Field::Index, &Fact::other},
    {Field::Offset, &Fact::offset},
    {Field::Size, &Fact::size},
    {Field::Count, &Fact::bytes},
    {Field::Since, &Fact::since},
    {Field::Until, &Fact::until},
    {Field::Id, &Fact::stack},
}};

inline Fact readFact(const Record& record) {
  Fact fact{static_cast<FactKind>(record.get(Field::Type))};
  for (const auto& [field, member] : kFactFields) fact.*member = record.get(field);
  return fact;
}

}  // namespace bufscope::wire
