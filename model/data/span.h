#pragma once

#include <compare>
#include <cstdint>

#include "model/data/ids.h"

namespace bufscope {

/// A track is one sequence of spans. Each kind names what its owner is.
enum class TrackKind : std::uint8_t {
  ThreadCalls,       ///< ThreadId. Calls, and callbacks with the calls made inside them.
  ThreadMarks,       ///< ThreadId. Findings that concern no buffer.
  QueueCommands,     ///< QueueId. Commands, at their device times.
  BufferUses,        ///< BufferId. Kernels and transfers that touch it, at their device times.
  BufferMaps,        ///< BufferId. From the return of a map call to the unmap call.
  BufferReferences,  ///< BufferId. Levels: the references that the program holds.
  DriverReferences,  ///< BufferId. Levels: the driver's own count, at the moments it was read.
  BufferMarks,       ///< BufferId. Findings.
  FindingMarks,      ///< FindingId. Each occurrence of one finding.
  AllMarks,          ///< No owner. Each occurrence of every finding.
  LiveEvents,        ///< No owner. Levels: the events that the program holds.
  Frames,            ///< No owner. Instants from BUFSCOPE_FRAME().
  Gaps,              ///< No owner. Stretches in which records were lost.
  HostAccesses,      ///< BufferId. The host's loads and stores, where they were seen.
  ShadowCopies,      ///< BufferId. Copies between the host's memory and the device's.
  CacheMaintenance,  ///< BufferId.
  CameraHolds,       ///< BufferId. While its memory is queued to a V4L2 capture device.
  LiveBytes,         ///< No owner. Levels: the bytes of the buffers that the program holds.
  BufferEvents,      ///< BufferId. While the program holds the event of a command that used it.
  MapPointers,       ///< BufferId. Levels: where maps put its first byte, each time that changes.
};

struct TrackId {
  TrackKind kind{};
  std::uint32_t owner = 0;

  auto operator<=>(const TrackId&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Where spans are folded into one, the later kind in this list wins.
enum class SpanKind : std::uint8_t {
  Level,         ///< An instant at which a count became `value`.
  Callback,      ///< The program's callback, run by the driver.
  Call,          ///< `value` is its OpenCL status.
  WaitingCall,   ///< A call that blocks: clFinish, a blocking map, and so on.
  FailedCall,    ///< Its status is not CL_SUCCESS.
  OtherCommand,  ///< A marker, barrier, migration, acquire or release.
  MapCommand,    ///< The device's part in a map or an unmap. `value` is bytes, as for all below.
  TransferRead,  ///< On a buffer: it is the source. On a queue: a read to the host.
  TransferWrite,
  KernelRead,
  KernelMayWrite,  ///< That depends on data, or the kernel's code is unknown.
  KernelWrite,
  Kernel,  ///< On a queue.
  MappedForReading,
  MappedForWriting,
  MappedToInvalidate,
  CameraOwns,  ///< `call` is a number of its own, which no OpenCL call has.
  HeldEvent,   ///< `call` made the event.
  CopyToHost,
  CopyToDevice,
  Discard,  ///< An invalidating map throws the contents away.
  /// Both are `estimated` where a map or an unmap only implies them.
  CacheClean,       ///< The host's writes go out to memory, for the device.
  CacheInvalidate,  ///< The host's cached lines are dropped, so that it sees the device's writes.
  CacheCleanAndInvalidate,
  /// The host's accesses. One that a guard caught is an instant, with its stack and no call.
  /// An `estimated` one lies somewhere between two calls, and `call` is the later of them.
  HostWrite,      ///< Inside a mapped region that allows it.
  StrayHostRead,  ///< Outside one. That alone is no mistake.
  StrayHostWrite,
  Frame,
  Gap,       ///< `value` is the number of records lost.
  NoteMark,  ///< An instant. `value` is the FindingId, as for the two below.
  WarningMark,
  ErrorMark,
};

struct Span {
  Time start = 0;
  Time end = 0;  ///< kOpenEnd for a map never unmapped or a call that has not returned.
  SpanKind kind{};
  /// Its own times are unknown: it happened somewhere between `start` and `end`.
  bool estimated = false;
  LabelId label{};  ///< The name of the call or kernel.
  StackId stack{};
  CallId call{};  ///< The same on each track that shows this call or its command.
  std::int64_t value = 0;
  /// Above 1, this span stands for that many. It has the fields of the one with the winning kind,
  /// and the value of the last one if they are levels.
  std::uint64_t count = 1;
  std::int64_t peak = 0;  ///< The highest `value` among folded levels.

  bool operator==(const Span&) const = default;
};

}  // namespace bufscope
