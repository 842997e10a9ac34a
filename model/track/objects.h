#pragma once

#include <CL/cl.h>
#include <absl/container/inlined_vector.h>

#include <array>
#include <bitset>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "capture/wire/image_format.h"
#include "capture/wire/probe_result.h"
#include "model/data/entities.h"
#include "model/kernels/launch.h"
#include "model/track/call.h"
#include "model/track/device_clock.h"
#include "model/track/order.h"
#include "model/track/region.h"

// The program's OpenCL objects and commands, as the tracker knows them.
namespace bufscope {

enum class ObjectType : std::uint8_t {
  Context,
  Queue,
  Memory,
  Program,
  Kernel,
  Event,
  Sampler,
  CommandBuffer
};
inline constexpr std::size_t kObjectTypes = 8;

/// One life of a handle. A later object at the same address is another Object.
struct Object : EnableLocalFromThis<Object> {
  virtual ~Object() = default;

  bool isHeld() const { return references > 0; }
  /// Whether the driver must still have it: for the program, a command, or an object made from it.
  bool isAlive() const { return isHeld() || dependents > 0; }

  ObjectType type{};
  /// Its creation was not seen, so its count is unknown and it is never blamed.
  bool adopted = false;
  bool announced = false;
  /// A query gave the handle out after the last release, which makes it the program's to use again.
  bool obtained = false;
  bool usedAfterRelease = false;
  std::uint32_t references = 1;  ///< The program's own.
  std::uint32_t retains = 0;
  std::uint32_t dependents = 0;
  std::uint32_t pendingCallbacks = 0;
  std::uint32_t runningCallbacks = 0;  ///< Each is handed the object, whoever has released it.
  std::uint64_t handle = 0;
  Moment created;
  Moment released;  ///< The release that let the last reference go.
  CallId lastUse{};
  LocalPtr<Object> owner;  ///< What it was made from, and keeps alive.
};

struct Device {
  /// Whether the probe has shown that the CPU's caches hide no write of a kernel from the agent.
  bool showsWritesToHashes() const { return probe && (hashesEvict || !probe->hasStaleCaches()); }

  DeviceInfo info;
  DeviceClock clock;
  bool profilingLeftOff = false;
  bool profilingSerialises = false;
  bool hashesEvict = false;
  std::uint64_t unreadCommands =
      0;  ///< Estimated ones that the driver was not asked about in time.
  std::uint64_t unsampledCommands = 0;
  std::optional<wire::ProbeResult> probe;  ///< It may come only after the program has ended.
};

struct Queue : Object {
  static constexpr ObjectType kType = ObjectType::Queue;

  QueueInfo info;
  Device* device = nullptr;
  QueueOrder order;
  bool profiles = false;  ///< The program has asked for that.
  std::uint64_t flushedUpTo = 0;
  std::size_t unfinished = 0;

  std::uint64_t length() const { return order.strand ? order.strand->issued : 0; }
};

struct Memory;
using MemoryPtr = LocalPtr<Memory>;

struct Mapping {
  bool forWriting() const { return (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0; }

  Memory* memory = nullptr;  ///< Kept by `map`.
  Region region;
  cl_map_flags flags = 0;
  std::uint64_t pointer = 0;
  Time opened = 0;  ///< When the map call returned.
  LocalPtr<Command> map;
  LocalPtr<Command> unmap;
};
using MappingPtr = LocalPtr<Mapping>;

struct Memory : Object {
  static constexpr ObjectType kType = ObjectType::Memory;

  MemoryPtr shared() { return std::static_pointer_cast<Memory>(shared_from_this()); }
  Memory* parent() const { return hasParent ? static_cast<Memory*>(owner.get()) : nullptr; }
  /// The object whose storage it shares. Regions count in the bytes of that one.
  Memory& root() { return hasParent ? parent()->root() : *this; }
  const Memory& root() const { return hasParent ? parent()->root() : *this; }
  Region whole() const { return {origin, info.bytes}; }
  bool hasFlag(cl_mem_flags flag) const { return (info.flags & flag) != 0; }
  /// SVM, USM or managed memory: it has an address and no handle, and its one reference is freed.
  bool isAllocation() const { return address != 0; }
  bool hasUnseenUsers() const { return exposed || opaquelyWritten; }
  /// Whether the host gets at its bytes only through maps and transfers.
  bool needsMaps() const { return !root().isAllocation() || root().info.grain == Grain::Coarse; }

  BufferInfo info;
  bool hasParent = false;
  bool namedBySource = false;
  std::uint64_t origin = 0;
  /// The array under a CL_MEM_USE_HOST_PTR object, unless host_ptr was a vendor's descriptor.
  std::uint64_t hostAddress = 0;
  std::uint64_t copiedFrom = 0;  ///< The array that CL_MEM_COPY_HOST_PTR read.
  std::uint64_t address = 0;
  WeakLocalPtr<Command> queuedFree;
  /// For managed memory, the default device when it was made. Empty for the host.
  std::optional<std::uint64_t> defaultDevice;
  /// Belongs to GL, EGL or another API, and must be acquired.
  bool needsAcquire = false;
  /// Something that the capture does not show may read or write it.
  bool exposed = false;
  // What unknown extension functions may have done with it.
  bool opaquelyWritten = false;
  bool opaquelyTaken = false;    ///< Mapped, acquired or kept.
  std::uint32_t opaqueMaps = 0;  ///< At most this many of theirs are open.
  CallId opaquelyUnmapped{};

  std::uint32_t heldEvents = 0;   ///< Of commands that used it.
  std::uint32_t driverCount = 0;  ///< As last read.

  struct Image {
    std::uint64_t elementSize = 1;
    std::uint64_t rowBytes = 0;
    std::uint64_t rowPitch = 0;
    std::uint64_t slicePitch = 0;
    wire::ImageFormat format;
    bool isLinear = false;  ///< A 1D image buffer.
  };
  std::optional<Image> image;

  /// By pointer: maps for which no unmap has been enqueued.
  std::multimap<std::uint64_t, MappingPtr> openMaps;
  std::uint64_t firstMapBase = 0;

  // These are kept on the root.
  const Device* device = nullptr;  ///< That of the commands that use it.
  bool onSeveralDevices = false;
  Time lastWrite = -1;  ///< When a command was enqueued that may write it, or lets the host.
  /// Until when the device may have had bytes that the host's memory or its caches lacked.
  Time deviceAheadUntil = -1;
  bool writtenThroughConst = false;  ///< The agent takes such a change for the host's.
  struct CameraWrite {
    Region region;
    Time until = kOpenEnd;
    std::uint64_t index = 0;
    Moment queued;
  };
  std::vector<CameraWrite> cameraWrites;  ///< The latest for each part that a camera has had.
  struct ClosedMap {
    std::uint64_t followed = 0;
    std::uint64_t pointer = 0;
    WeakLocalPtr<Memory> memory;
    Moment map;
    Moment unmap;
  };
  std::vector<ClosedMap> closedMaps;  ///< The first and the latest, one for each pointer.
};

enum class Access : std::uint8_t { None, Read, MayWrite, Write };

/// What the bytes of an argument showed after a launch.
struct SeenEffect {
  bool changed = false;
  bool amongOthers = false;  ///< Another command may have made the change.
  bool ifAliased = false;    ///< They were the host's bytes, which may be only a copy.
  Region region;             ///< The longest run that changed.
};

/// What a command does to one memory object.
struct Use {
  static constexpr std::uint32_t kNoParameter = UINT32_MAX;

  bool writes() const { return access == Access::Write || access == Access::MayWrite; }
  /// A kernel's code shows that it writes, but not how much.
  bool overwrites() const { return access == Access::Write && !code; }
  bool reads() const { return reading == Likelihood::Certain; }
  bool mayRead() const { return reading != Likelihood::Never; }

  MemoryPtr memory;
  Region region;
  Access access{};
  std::uint32_t parameter = kNoParameter;
  Likelihood reading{};  ///< Whether it takes in what was there before it.
  /// What a kernel's code shows. Without it, `access` follows from the declaration and the flags.
  LocalPtr<const ArgumentAccess> code;
  std::shared_ptr<const SeenEffect> seen;
  /// Where a kernel's pointer leads into an allocation. `region` is then all of that.
  std::optional<std::uint64_t> pointsAt;
  bool isProvenUnread = false;  ///< By a whole trace.
};

struct KernelSignature {
  struct Parameter {
    std::string name;
    std::string type;
    wire::ArgumentUse use{};  ///< By its declaration.
  };
  std::string name;
  /// Empty if its code is unknown and the driver would not say.
  std::vector<Parameter> parameters;
  std::shared_ptr<const KernelFacts> facts;
  wire::UnknownCode unknownBecause{};  ///< If it has no facts.

  /// What launches have been seen to do through one parameter.
  struct ParameterHistory {
    bool changes = false;
    LocalPtr<Memory> kept;  ///< An argument that stayed as it was.
    bool keptIfAliased = true;
  };
  mutable std::map<std::uint32_t, ParameterHistory> parameterHistories;
  // The store's, so that it looks only once.
  mutable std::optional<std::size_t> storedAs;
  mutable LabelId label{};
};

/// Shared by launches that are alike but for their memory objects.
struct LaunchSettings {
  WorkSizes sizes;
  std::vector<ArgumentValue> values;
  std::vector<std::optional<ArgumentAccess>> accesses;  ///< Empty if its code is unknown.
};

/// Kinds of USM, by their Grain.
using GrainSet = std::bitset<8>;

struct Kernel : Object {
  static constexpr ObjectType kType = ObjectType::Kernel;

  struct Argument {
    LocalPtr<Object> object;  ///< A memory object or a sampler, if it is either.
    Moment set;
    bool launched = false;
    std::uint64_t pointer = 0;  ///< If it was given as one. `object` is then the allocation.
  };
  LocalPtr<const KernelSignature> signature;
  std::vector<Argument> arguments;
  std::vector<ArgumentValue> values;        ///< One for each of those.
  LocalPtr<const LaunchSettings> settings;  ///< Of its last launch, unless a value is new.
  /// What clSetKernelExecInfo has said, by the name that it was given.
  std::map<std::uint64_t, std::vector<MemoryPtr>> indirect;
  GrainSet reachesAll;
};

struct Command : OrderNode, EnableLocalFromThis<Command> {
  wire::Action action() const { return wire::infoOf(call.api).action; }
  bool isSubmitted() const { return isComplete() || queue->flushedUpTo >= inQueue.index; }
  /// The kernel's name, or else the call's.
  std::string_view name() const { return kernel ? kernel->name : call.function(); }

  bool isKernels(const Use& use) const {
    return use.parameter != Use::kNoParameter || action() == wire::Action::Launch;
  }

  Moment call;
  Time returned = kOpenEnd;
  Time knownComplete = kOpenEnd;
  LocalPtr<Queue> queue;  ///< Null for a user event.
  LocalPtr<const KernelSignature> kernel;
  LocalPtr<const LaunchSettings> settings;
  std::vector<Use> uses;
  std::vector<LocalPtr<Command>> waits;  ///< Until it has been enqueued.
  WeakLocalPtr<Mapping> mapping;         ///< What a map opens or an unmap closes.
  std::uint64_t hostAddress = 0;         ///< The host's side of a transfer; unmap's pointer.
  std::uint64_t hostFirst = 0;  ///< With `hostEnd`, the addresses that a transfer reaches there.
  std::uint64_t hostEnd = 0;
  MemoryPtr hostAllocation;    ///< The SVM or USM that a transfer's host side lies in.
  std::uint64_t flags = 0;     ///< An unmap has those of its map.
  std::uint64_t followed = 0;  ///< The id that facts know it by.
  GrainSet reachesAll;         ///< Its kernel may use any allocation of these.
  bool contentsChecked = false;
  std::int32_t status = 0;
  bool blocking = false;
  bool refused = false;
  bool hasWaitList = false;
  bool hasFreeCallback = false;  ///< A queued free that leaves the freeing to the program.
  bool waitsUnknown = false;     ///< It waits for something that the capture does not show.
  bool awaitsTrace = false;
  bool awaitsTimes = false;
  bool timesUnread = false;
  bool timed = false;
};
using CommandPtr = LocalPtr<Command>;

struct Event : Object {
  static constexpr ObjectType kType = ObjectType::Event;

  /// Gone once nothing more can follow from it, so that a million leaked events stay small.
  WeakLocalPtr<Command> command;
  LocalPtr<const KernelSignature> kernel;  ///< If that was a launch.
  CommandPtr unsetUserEvent;
  bool isDrawnOpen = false;  ///< The store's.
  absl::InlinedVector<MemoryPtr, 2>
      memories;  ///< What its command used, which some drivers keep for it.
};

struct CommandBuffer : Object {
  static constexpr ObjectType kType = ObjectType::CommandBuffer;

  std::vector<Use> uses;
};

}  // namespace bufscope
