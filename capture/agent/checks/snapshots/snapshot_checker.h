#pragma once

#include "capture/agent/checks/snapshots/kept_launch.h"
#include "capture/agent/checks/snapshots/pending_reads.h"
#include "capture/agent/checks/snapshots/simulated_sites.h"
#include "capture/agent/memory/checker.h"
#include "capture/wire/checks.h"

namespace bufscope::agent {

/// Keeps the first launches at each site, with their memory arguments as they are before and after.
/// One that is only to be simulated needs no after. It reads them on the program's own queue, and
/// does not wait for the launch.
class SnapshotChecker : public Checker {
 public:
  explicit SnapshotChecker(const wire::Checks& asked);

  void afterCall(const Call& call) override;
  void beforeLearning(std::span<const cl_event> events) override;
  bool postponesCallback(cl_event event, const std::function<void()>& callback) override;
  void onForkedChild() override;
  void onSharedFreed(std::uintptr_t start) override { describer_.forgetSvm(start); }
  void beforeEnqueue(Enqueue& enqueue) override;
  void beforeForward(Enqueue& enqueue) override;
  void afterForward(Enqueue& enqueue) override;
  void afterEnqueue(Enqueue& enqueue) override;

 private:
  /// The launches that have been kept of one kernel at one stack, by thread.
  using Site = std::map<std::uint32_t, std::uint32_t>;

  /// Null if this thread may keep no more there.
  std::uint32_t* quotaAt(std::uint32_t stack, const std::string& kernel);
  bool hasPending() const { return !isForkedChild_ && !pending_.isEmpty(); }

  std::uint32_t perSite_;
  std::map<std::pair<std::uint32_t, std::string>, Site> sites_;
  std::optional<SimulatedSites> simulated_;
  std::atomic<std::size_t> taken_ = 0;
  LaunchDescriber describer_;
  PendingReads pending_;
  // Of all enqueues.
  std::atomic<std::uint64_t> begun_ = 0;
  std::atomic<std::uint64_t> ended_ = 0;
  std::atomic<bool> sawCommandBuffer_ = false;
  bool hasSeenLaunch_ = false;
  bool isForkedChild_ = false;
};

}  // namespace bufscope::agent
