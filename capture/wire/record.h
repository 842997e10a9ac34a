#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

// What a capture is made of. The numbers are part of the file format: add, never renumber.
// Readers pass over kinds and fields that they do not know.
namespace bufscope::wire {

/// Texts of several parts separate them with NUL.
enum class Kind : std::uint8_t {
  // Written by bufscope-target.
  RunStart = 1,      ///< Type (CheckLevel), Value (emulated), Flags (RunFlags), Count
                     ///< (Checks::snapshots). Text: host, directory, each argument.
  RunEnd = 2,        ///< ExitCode or Signal, and Flags (RunFlags).
  Failure = 3,       ///< Text: why nothing was captured.
  ProcessStart = 4,  ///< Id (pid), Parent (the process it was forked from). Text: executable.
  ProcessEnd = 5,    ///< Flags (ProcessFlags).
  Loss = 6,          ///< Count: records of this process that are missing here, perhaps from Since.
  Tick = 7,          ///< Time has passed with nothing to record.
  Probe = 24,        ///< See probe_result.h. It belongs to no process.
  Interrupt = 28,    ///< The program is told to stop. All that it does about that comes later.
  Output = 27,  ///< Index (1 for stdout, 2 for stderr). Text: bytes that the program wrote there.

  // Written by the agent.
  CallBegin = 8,       ///< `code` is the Api. Its inputs. Written before the call is forwarded.
  CallEnd = 9,         ///< Status, unless it succeeded. Its outputs.
  CallbackBegin = 10,  ///< `code` is the Api that registered it. Callback, Status, Flags.
  CallbackEnd = 11,    ///< Flags (CallbackFlags).
  Thread = 12,         ///< Id (tid). Text: its name. Again if that changes.
  Module = 13,         ///< Module. Text: path, build id in hex.
  Stack = 14,          ///< Id, then Module and Address for each frame, innermost first.
  Device = 15,         ///< Device, Flags (DeviceFlags). Text: name, platform, driver version.
  /// Kernel, Build, Count (of arguments), then ArgumentUse for each that the driver describes.
  /// Text: name, their names, their types. A session adds Id (its KernelFacts) or Type
  /// (UnknownCode).
  Kernel = 16,
  Timing = 17,  ///< Command, and DeviceQueued, DeviceDelay, DeviceDuration if the driver has them.
  Destroyed = 18,    ///< Memory: the driver is about to free it.
  Fork = 19,         ///< The process made a copy of itself.
  OrderlyExit = 20,  ///< The process has run its exit handlers.
  Name = 21,         ///< Memory. Text: the name that the program gave it.
  FrameMark = 22,    ///< The program says that a frame begins.
  Unseen = 23,       ///< Text: why some calls are not recorded. Flags (UnseenFlags).
  Remark = 25,       ///< Text: a sentence on what limits the checks.
  Fact = 26,         ///< What the agent has seen in memory. See facts.h.

  // Written by the agent, of requests to the kernel. Id is a stack. See devices.h.
  CacheRequest = 30,   ///< Type (CacheRequester), Flags (CacheWork), Since, and a place.
  FrameQueued = 31,    ///< Count (its number), Index, Since, and a place. Repeated if that changes.
  FrameReturned = 32,  ///< Count.

  // Written by the agent, of Python. See scripts.h.
  /// Id; four of Offset: line, column, last line and last column; Value (the file's digest); Flags
  /// (ScriptFlags). Text: path, function. A Stack ends in an Index for each, innermost first.
  ScriptLine = 33,
  ScriptRemark = 34,  ///< Text: a sentence on why lines of a script are missing.

  // Written by the agent, of programs. See programs.h. A session keeps none of these.
  ProgramPart = 40,  ///< Build, Type (ProgramPart), Offset. Text: that piece of it.
  /// Build, after its parts: Size (of them all), or Parent for each build that is linked, or Value
  /// twice (the hash of its binary), or Type (UnknownCode).
  Build = 41,
  Binary = 42,  ///< Build, and Value twice: the hash of a binary of it that the program has taken.

  // Written into a session, in their place.
  KernelFacts = 43,  ///< Id. Text: see model/kernels/facts.h. It belongs to no process.

  // Of launches that are kept with their contents, with Flags (SnapshotFlags). See snapshots.h.
  Chunk = 44,  ///< Text: its bytes. A session has these in a table of their own.
  /// Id (of the snapshot), Type (SnapshotPart), Index (of the memory), Offset (of the first chunk).
  /// Text: the hashes of chunks that have come before. Code that is unknown has Value
  /// (UnknownCode).
  Contents = 45,
  /// Within the launch's call: Id, and Build until the code has been added. Text: a KeptLaunch.
  /// Or only Type (NotKept).
  Snapshot = 46,
  /// Written into a session, for a snapshot that is to be simulated: Id, and Parent (its process).
  /// Text: see model/kernels/trace.h. It belongs to no process.
  Trace = 47,
};

/// What a value is. A field that repeats is a list, or x, y and z.
enum class Field : std::uint8_t {
  None = 0,
  // Handles.
  Platform = 1,
  Device = 2,
  Context = 3,
  Queue = 4,
  Memory = 5,
  Program = 6,
  Kernel = 7,
  Event = 8,
  Sampler = 9,
  CommandBuffer = 10,
  Source = 11,       ///< The memory object that a transfer reads.
  Destination = 12,  ///< The one that it writes.
  Wait = 13,         ///< An event of a wait list.
  Parent = 14,
  Obtained = 15,  ///< A handle that a query gave out.
  // Ranges. A side with no memory object describes the host memory at Pointer.
  Offset = 20,
  Size = 21,
  SourceOffset = 22,
  SourceRowPitch = 23,
  SourceSlicePitch = 24,
  DestinationOffset = 25,
  DestinationRowPitch = 26,
  DestinationSlicePitch = 27,
  Pointer = 28,
  SourcePointer = 29,
  WorkSize = 30,
  Extent = 31,  ///< An image's width, height, and depth or layers.
  ElementSize = 32,
  WorkOffset = 33,
  GroupSize = 34,
  // Other values.
  Status = 40,  ///< A cl_int, as 32 bits.
  Blocking = 41,
  Flags = 42,
  Index = 43,
  Value = 44,
  Query = 45,
  Type = 46,
  Property = 47,
  Count = 48,
  DriverCount = 49,  ///< The driver's reference count of the call's first memory object.
  Command = 50,      ///< Joins an enqueue to its Timing.
  Callback = 51,     ///< Joins a registration to its CallbackBegin.
  ArgumentUse = 52,
  Unreadable = 53,  ///< The Field of a list that could not be recorded whole.
  Id = 54,
  Module = 55,
  Address = 56,
  ExitCode = 57,
  Signal = 58,
  Followed = 59,  ///< Joins an enqueue to the Facts about it.
  Build = 70,     ///< Joins a kernel to what its program was built from.
  Bytes = 71,     ///< Eight of a kernel argument's, in a CallEnd.
  ChannelOrder = 72,
  ChannelType = 73,
  // The probe's.
  ProbeEnding = 100,
  Experiment = 101,  ///< Its type. The fields up to the next Experiment describe it.
  IsImage = 102,
  Alignment = 103,
  MapMemory = 104,
  NeededEviction = 105,
  Sharing = 106,
  PointerStays = 107,
  MapCost = 108,  ///< Nanoseconds for each MiB, as are the next two.
  UnmapCost = 109,
  MemcpyCost = 110,
  DriverSays = 111,  ///< Which part of the text.
  ReadsBlock = 112,
  WritesBlock = 113,
  MapsBlock = 114,
  EventsHoldBuffers = 115,
  GivesTimes = 116,
  ProfilingSerialises = 117,
  // A place that a device shares, with Size. A CallEnd that makes a memory object may have one.
  HostAddress = 130,
  DmaBuf = 131,  ///< Its inode.
  DmaBufOffset = 132,
  // Nanoseconds on the device's clock.
  DeviceQueued = 240,
  DeviceDelay = 241,  ///< From queued to start.
  DeviceDuration = 242,
  // On the host's, as Record::time.
  Since = 243,
  Until = 244,
};

enum RunFlags : std::uint8_t {
  kKeepsOutput = 1,
  kTimeRanOut = 2,
  kDetached = 4,  ///< The program runs on, so there is no ExitCode or Signal.
};
enum ProcessFlags : std::uint8_t { kExited = 1 };  ///< It is known that no signal ended it.

/// Of the thread that had set it, which was in no OpenCL call when it began.
enum CallbackFlags : std::uint8_t {
  kWokeThread = 1,     ///< At the end: it waited for another thread, and has been woken since.
  kThreadMayWait = 2,  ///< At the start: it sleeps or has spun, and does not merely lack a core.
};

enum UnseenFlags : std::uint8_t { kMayBeNone = 1 };  ///< Nothing shows that it used OpenCL.

/// In the CallEnd of an enqueue.
enum CommandFlags : std::uint8_t { kNotSampled = 1 };  ///< Timing it would have cost too much.

enum TimingFlags : std::uint8_t { kNotAsked = 1 };  ///< That was not safe, as in a callback.

enum DeviceFlags : std::uint8_t {
  kUnifiedMemory = 1,
  kProfilingLeftOff = 2,     ///< The agent does not turn profiling on for its queues.
  kFineGrainSystem = 4,      ///< Its kernels can be given any pointer of the host.
  kProfilingSerialises = 8,  ///< That is why it is left off.
  kHashesEvict = 16,         ///< The agent evicts cache lines before it hashes a kernel's result.
};

/// What a kernel may do through an argument, by its declaration.
enum class ArgumentUse : std::uint8_t {
  Unknown = 0,    ///< The driver would not say.
  NotMemory = 1,  ///< A scalar, a sampler or local memory.
  Reads = 2,
  MayWrite = 3,
  Writes = 4,
};

/// A view of one record. It owns nothing.
struct Record {
  Kind kind{};
  std::uint16_t code = 0;
  std::uint32_t process = 0;
  std::uint32_t thread = 0;  ///< Unique within the process, as is `stack`.
  std::uint32_t stack = 0;
  std::uint64_t time = 0;  ///< CLOCK_MONOTONIC, in nanoseconds.
  std::span<const Field> fields;
  std::span<const std::uint64_t> values;
  std::string_view text;

  [[gnu::always_inline]] std::optional<std::uint64_t> find(Field field,
                                                           std::size_t occurrence = 0) const {
    for (std::size_t i = 0; i < fields.size(); ++i)
      if (fields[i] == field && occurrence-- == 0) return values[i];
    return std::nullopt;
  }
  [[gnu::always_inline]] std::uint64_t get(Field field) const {
    for (std::size_t i = 0; i < fields.size(); ++i)
      if (fields[i] == field) return values[i];
    return 0;
  }
  bool has(Field field) const { return find(field).has_value(); }
  std::int32_t status() const { return static_cast<std::int32_t>(get(Field::Status)); }

  template <typename Visit>
  void forEach(Field field, Visit visit) const {
    for (std::size_t i = 0; i < fields.size(); ++i)
      if (fields[i] == field) visit(values[i]);
  }

  /// The parts of the text, padded with empty ones to at least `minimum`.
  std::vector<std::string_view> textParts(std::size_t minimum) const {
    std::vector<std::string_view> parts;
    std::string_view rest = text;
    for (auto end = rest.find('\0'); end != std::string_view::npos; end = rest.find('\0')) {
      parts.push_back(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    }
    parts.push_back(rest);
    if (parts.size() < minimum) parts.resize(minimum);
    return parts;
  }
};

/// Of a kernel argument that is passed by value.
inline constexpr std::size_t kMaxArgumentBytes = 256;
inline constexpr std::size_t kMaxFields = 20'000;
inline constexpr std::size_t kMaxText = 65'535;

}  // namespace bufscope::wire
