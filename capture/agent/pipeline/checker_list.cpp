#include "capture/agent/pipeline/checker_list.h"

#include <cstdlib>
#include <string_view>

#include "capture/agent/checks/bounds/bounds_checker.h"
#include "capture/agent/checks/contents/contents_checker.h"
#include "capture/agent/checks/dmabuf/dma_buf_watch.h"
#include "capture/agent/checks/dmabuf/frame_guards.h"
#include "capture/agent/checks/effects/effects_checker.h"
#include "capture/agent/checks/emulation/emulation.h"
#include "capture/agent/checks/guards/guard_checker.h"
#include "capture/agent/checks/guards/margin_checker.h"
#include "capture/agent/checks/pointers/pointer_checker.h"
#include "capture/agent/checks/snapshots/snapshot_checker.h"
#include "capture/agent/checks/uploads/upload_checker.h"
#include "capture/agent/hashing/budget.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/record/channel.h"
#include "capture/wire/checks.h"
#include "capture/wire/handshake.h"

namespace bufscope::agent {
namespace {

wire::Checks readChecks() {
  wire::Checks read{wire::CheckLevel::Calls};
  if (!isEnabled()) return read;
  const char* level = std::getenv(wire::kCheckVariable);
  for (std::size_t i = 0; level != nullptr && i < wire::kCheckLevelNames.size(); ++i)
    if (wire::kCheckLevelNames[i] == level) read.level = static_cast<wire::CheckLevel>(i);
  const char* emulation = std::getenv(wire::kEmulateVariable);
  read.emulated = emulation != nullptr && *emulation != '\0';
  const char* budget = std::getenv(wire::kBudgetVariable);
  read.thorough = budget != nullptr && std::string_view(budget) == "thorough";
  if (budget != nullptr && *budget != '\0' && !read.thorough)
    read.budget = std::strtoul(budget, nullptr, 10);
  if (const char* snapshots = std::getenv(wire::kSnapshotsVariable)) {
    char* rest = nullptr;
    read.snapshots = std::strtoul(snapshots, &rest, 10);
    read.snapshotLimit = std::strtoull(rest, nullptr, 10);
  }
  return read;
}

/// The one place that knows which mode is on. A later checker sees what an earlier one has planned,
/// and contents are compared before the emulation copies over them.
void addCheckers(const wire::Checks& asked) {
  const bool contents = asked.level >= wire::CheckLevel::Contents;
  const bool access = asked.level == wire::CheckLevel::Access;
  setBudget(asked.budget, asked.thorough);
  Checkers& list = checkers();
  if (contents) list.add<BoundsChecker>();
  if (contents) list.add<PointerChecker>();
  if (contents) list.add<DmaBufChecker>();
  if (contents) list.add<ContentsChecker>();
  if (contents && !asked.emulated) list.add<UploadChecker>();
  if (contents && asked.emulated) list.add<EffectsChecker>(/*readsEveryLaunch=*/access);
  if (contents && asked.emulated) list.add<MarginChecker>(/*guards=*/access);
  if (access) list.add<GuardChecker>();
  if (access) list.add<FrameGuardChecker>();
  if (asked.emulated) list.add<Emulation>();
  if (asked.takesSnapshots()) list.add<SnapshotChecker>(asked);
}

}  // namespace

void startCheckers() {
  [[maybe_unused]] static const bool started = (addCheckers(readChecks()), true);
}

}  // namespace bufscope::agent
