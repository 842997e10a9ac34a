#pragma once

#include "capture/agent/memory/progress.h"
#include "capture/agent/memory/storage.h"
#include "capture/wire/api.h"
#include "capture/wire/operands.h"

namespace bufscope::agent {

class Call;

/// A kernel's argument, as a checker reads it from the device after the launch.
struct Readback {
  Range offsets;
  PagesPtr after;
  bool finished = false;
  Attachments attached;
};

/// What a command does to one memory object.
struct Use {
  using Role = wire::Role;
  static constexpr std::uint32_t kNoParameter = UINT32_MAX;

  bool writes() const { return role == Role::MayWrite || role == Role::Writes; }
  /// Whether what the host has written to the array no longer matters after it.
  bool replaces() const {
    return role == Role::Writes || withOwnArray ||
           (role == Role::MayWrite && (flags & CL_MEM_WRITE_ONLY) != 0);
  }

  StoragePtr storage;
  cl_mem handle = nullptr;
  Rows rows;  ///< As offsets in the storage.
  Role role{};
  cl_mem_flags flags = 0;
  std::uint32_t parameter = kNoParameter;
  bool isImage = false;
  /// A transfer between the storage and the very same bytes of its own array.
  bool withOwnArray = false;
  Range disturbs;  ///< As counted in Storage::disturbances.
  Range written;   ///< And in Storage::writes.
  std::shared_ptr<Readback> readback;
};

struct Command {
  wire::Action action() const { return wire::infoOf(api).action; }
  const Rows& hostSide() const { return hostSource.isEmpty() ? hostDestination : hostSource; }

  std::uint64_t id = 0;
  wire::Api api{};
  std::uint32_t stack = 0;
  bool blocking = false;
  bool early = false;                ///< Among the first at its site.
  std::uint64_t launchesBefore = 0;  ///< How many the agent had let pass unfollowed.
  Ordering order;
  std::vector<Use> uses;
  MappedRegionPtr mappedRegion;  ///< What it opens or closes.

  // The host's side of a transfer. An SVM copy has both.
  Rows hostSource;
  Rows hostDestination;
  /// Only its bounds are known, or a kernel can reach it: it is neither watched nor staged.
  bool hostSideIsLoose = false;
  bool hostSideIsListed = false;
  bool reachesAllHostMemory = false;  ///< It runs code of the host's, or of an unknown extension.
  bool staged = false;  ///< What it brings to the host waits in other memory for a checker's copy.
  std::optional<StackFrame> frame;

  Attachments attached;  ///< Until its flight ends.
};

/// Fills in its uses and its host side. Needs the memory lock.
void describeCommand(const Call& call, Command& command);
/// The memory objects of a command that is being recorded into a command buffer.
std::vector<StoragePtr> storagesRecordedBy(const Call& call);
/// Empty if the call has no wait list, and nothing if the driver will refuse the one that it has.
std::optional<std::vector<cl_event>> waitListOf(const Call& call);

/// Storages, commands and camera frames are numbered together, so that each can own guards.
std::uint64_t nextId();

}  // namespace bufscope::agent
