#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/data/finding.h"
#include "model/data/unjudged.h"

namespace bufscope {

struct Summary {
  /// Whether the stream tells how the run ended.
  bool hasEnded() const { return exitCode || signal || detached; }
  bool lacksCalls() const { return !unjudged.empty() && unjudged.front().callsMissing; }

  bool omits(Omission what) const {
    return std::ranges::count(unjudged, describe(what).subject, &Unjudged::subject) != 0;
  }

  std::vector<std::string> argv;
  std::string directory;  ///< Where the program was started.
  std::string host;
  std::optional<int> exitCode;  ///< Neither this nor `signal` is set while the program runs.
  std::optional<int> signal;
  std::string check = "calls";
  bool emulated = false;
  std::uint32_t snapshots = 0;   ///< As --snapshots has asked for.
  bool keepsOutput = false;      ///< Otherwise the program's output went only to its own terminal.
  bool finished = false;         ///< False while the session is being recorded.
  bool complete = false;         ///< The stream is whole and the program was not killed.
  bool timeRanOut = false;       ///< The program was stopped by --duration.
  bool detached = false;         ///< The user ended the capture, and left the program running.
  bool analysisStopped = false;  ///< The stream holds more than the other tables show.
  std::uint64_t calls = 0;
  std::uint64_t lostRecords = 0;
  Time duration = 0;
  Time detailFrom = 0;               ///< Before this, --max-size has left only findings and totals.
  std::uint64_t droppedBuffers = 0;  ///< Released ones that went with that detail.
  /// Of the bytes that passed between host and device in memory that can be watched, how many were
  /// compared. The rest were passed over to keep the check cheap.
  std::uint64_t handedOverBytes = 0;
  std::uint64_t comparedBytes = 0;
  /// Sentences on what limits this capture: a cut stream, a driver without device times.
  std::vector<std::string> remarks;
  std::vector<Unjudged> unjudged;  ///< Empty if the rules judged all.
};

struct Totals {
  std::uint64_t transferredBytes = 0;  ///< By reads, writes, copies and fills.
  std::uint64_t peakBytes = 0;         ///< The most that the program held in buffers at one time.
  Time waiting = 0;                    ///< In calls that block, summed over threads.
  std::uint64_t copiedBytes = 0;       ///< By the driver or the emulation, to and from shadows.
};

/// The buffers that one line of the user's creates.
struct MemorySite {
  StackId stack{};
  std::string name;  ///< Of its first buffer.
  std::uint64_t buffers = 0;
  std::uint64_t peakBytes = 0;
  std::uint64_t bytesAtPeak = 0;  ///< When the program as a whole held most.
  std::uint64_t finalBytes = 0;   ///< Not released, so far or when their process ended.
  std::vector<StackId> stacks;
};

struct CallCount {
  std::string function;
  std::uint64_t calls = 0;
  std::uint64_t failures = 0;
  Time duration = 0;
};

/// What one read of the program's output gave. It may end within a line, or within a character.
struct OutputPiece {
  std::int64_t id = 0;  ///< Counts from 1.
  Time time = 0;
  int descriptor = 1;  ///< 1 for stdout, 2 for stderr.
  std::string text;
};

struct DeviceInfo {
  DeviceId id{};
  std::string name;
  std::string platform;
  std::string driverVersion;
  bool reportsUnifiedMemory = false;
  std::uint64_t timedCommands = 0;      ///< Drawn at times that the driver gave.
  std::uint64_t estimatedCommands = 0;  ///< Drawn from their enqueue until known complete.
};

struct ProcessInfo {
  ProcessId id{};
  std::int64_t pid = 0;
  std::string executable;
  Time ended = kOpenEnd;
};

struct ThreadInfo {
  ThreadId id{};
  ProcessId process{};
  std::int64_t tid = 0;
  std::string name;  ///< Ready to show: "Main thread", or the thread's own name and id.
};

/// A call that had not returned when the session was last written.
struct UnfinishedCall {
  CallId call{};
  ThreadId thread{};
  std::string function;
  StackId stack{};
  Time start = 0;
};

struct QueueInfo {
  QueueId id{};
  ProcessId process{};
  DeviceId device{};
  bool outOfOrder = false;
  StackId createdAt{};
  std::string name;  ///< Of its variable. Empty if the source does not tell.
};

enum class BufferKind : std::uint8_t { Buffer, SubBuffer, Image, Pipe, Import, Svm, Usm, Managed };
/// How memory that has no cl_mem is shared.
enum class Grain : std::uint8_t {
  None,
  Coarse,
  Fine,
  Host,  ///< This and the next two are the kinds of USM.
  Shared,
  Device,
  Fallback,  ///< Managed memory was asked for, and ordinary memory given.
};

enum class Verdict : std::uint8_t { Unknown, Yes, No };

/// Whether the host and the device work on the same bytes, and what it cost if not.
struct ZeroCopy {
  /// Adds its copies.
  ZeroCopy& operator+=(const ZeroCopy& more) {
    copiedBytes += more.copiedBytes;
    copyTime += more.copyTime;
    isEstimated |= more.isEstimated;
    return *this;
  }

  Verdict verdict{};
  std::optional<Evidence> evidence;
  std::string reason;
  std::uint64_t copiedBytes = 0;
  Time copyTime = 0;
  bool isEstimated = false;  ///< The driver did not time all of those copies.
};

struct BufferInfo {
  BufferId id{};
  ProcessId process{};
  BufferId parent{};
  BufferKind kind{};
  Grain grain{};
  std::string reachedBy;  ///< For managed memory, such as "device 0". Empty if that was not seen.
  std::string name;
  /// False for a default such as "buffer at camera.c:41", which changes when lines shift.
  bool hasOwnName = false;
  std::uint64_t bytes = 0;
  std::uint64_t flags = 0;  ///< cl_mem_flags.
  bool adopted = false;     ///< Its creation was not seen, so its size and count are unknown.
  StackId createdAt{};
  Time created = 0;
  Time released = kOpenEnd;   ///< When the program let go of its last reference.
  Time destroyed = kOpenEnd;  ///< When the driver said that it freed the object, if it did.
  std::uint64_t maps = 0;
  bool mapPointerStable = true;  ///< Each map gave the same address for the same byte.
  ZeroCopy zeroCopy;
};

}  // namespace bufscope
