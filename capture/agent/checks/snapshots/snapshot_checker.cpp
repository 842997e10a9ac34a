#include "capture/agent/checks/snapshots/snapshot_checker.h"

#include "capture/agent/checks/snapshots/chunk_sender.h"

namespace bufscope::agent {
namespace {

using wire::SnapshotPart;

/// Threads have a share each, so that two runs keep the same launches whichever thread is first.
constexpr std::size_t kMostThreadsAtSite = 16;

/// On the enqueue of a launch.
struct PlannedSnapshot {
  wire::KeptLaunch launch;
  std::uint64_t build = 0;
  std::uint32_t* quota = nullptr;  ///< Null if it is transient.
  SimulatedSites::Candidate simulated;
  SnapshotId id;
  bool isTaken = false;
  std::uint64_t number = 0;  ///< Among all enqueues, or 0 if another was in progress.
};

/// On a launch whose sizes are new, and one too many to be simulated.
struct PassedOver {};

/// On any enqueue: the agent's events in its wait list.
struct AddedWaits : std::vector<EventPtr> {};

void addWait(Enqueue& enqueue, EventPtr event) {
  enqueue.waits.push_back(event.get());
  enqueue.attached.get<AddedWaits>().push_back(std::move(event));
}

ReadQueue readQueueOf(const Enqueue& enqueue) {
  return {enqueue.call.route(), enqueue.command->order.queue, enqueue.queue.context};
}

}  // namespace

SnapshotChecker::SnapshotChecker(const wire::Checks& asked) : perSite_(asked.snapshots) {
  checkers().needEveryLaunch = checkers().needArgumentValues = true;
  if (asked.level == wire::CheckLevel::Kernels) simulated_.emplace();
  setSnapshotLimit(asked.snapshotLimit);
}

void SnapshotChecker::afterCall(const Call& call) {
  const wire::Action action = call.info().action;
  const SyscallScope syscalls;
  if (action == wire::Action::Create || action == wire::Action::Allocate)
    describer_.afterCall(call);
  if (action == wire::Action::RecordLaunch && !sawCommandBuffer_.exchange(true))
    sendNotKept(wire::NotKept::CommandBuffer, wire::kSimulated);
  // The program may exit before the driver has run the agent's callbacks.
  if (hasPending()) pending_.collect(call.blocks() || call.api() == wire::Api::clFinish);
}

void SnapshotChecker::beforeLearning(std::span<const cl_event> events) {
  const SyscallScope syscalls;
  if (hasPending()) pending_.waitBehind(events);
}

bool SnapshotChecker::postponesCallback(cl_event event, const std::function<void()>& callback) {
  return hasPending() && pending_.runBehind(event, callback);
}

void SnapshotChecker::onForkedChild() {
  // One that has inherited nothing is a program like any other.
  isForkedChild_ = hasSeenLaunch_;
  if (isForkedChild_) stopKeeping(wire::NotKept::None);
}

std::uint32_t* SnapshotChecker::quotaAt(std::uint32_t stack, const std::string& kernel) {
  Site& site = sites_[{stack, kernel}];
  const std::uint32_t thread = perSite_ == wire::kAllSnapshots ? 0 : threadState().id;
  if (site.size() == kMostThreadsAtSite && !site.contains(thread)) return nullptr;
  return site[thread] < perSite_ ? &site[thread] : nullptr;
}

void SnapshotChecker::beforeEnqueue(Enqueue& enqueue) {
  const Command& command = *enqueue.command;
  const bool isTask = command.api == wire::Api::clEnqueueTask;
  if ((command.api != wire::Api::clEnqueueNDRangeKernel && !isTask) || hasStoppedKeeping()) return;
  const wire::Record inputs = enqueue.call.inputs();
  const KernelBindings* kernel =
      bindingsOf(reinterpret_cast<cl_kernel>(inputs.get(wire::Field::Kernel)));
  const wire::WorkSizes sizes = wire::workSizesOf(inputs, isTask);
  // OpenCL 1.0 has no callbacks.
  if (kernel == nullptr || sizes.dimensions == 0 || wire::launchesNothing(command.api, inputs) ||
      enqueue.queue.version < 110)
    return;
  hasSeenLaunch_ = true;
  using enum SimulatedSites::Choice;
  std::uint32_t* quota = perSite_ != 0 ? quotaAt(command.stack, kernel->name) : nullptr;
  const auto candidate = simulated_ ? simulated_->consider(command.stack, *kernel, sizes)
                                    : SimulatedSites::Candidate();
  if (candidate.choice == ManySizes) enqueue.attached.get<PassedOver>();
  if (quota == nullptr && candidate.choice != Simulate) return;
  if (quota != nullptr) ++*quota;
  const auto flags =
      static_cast<std::uint8_t>((quota == nullptr ? wire::kTransient : 0) |
                                (candidate.choice == Simulate ? wire::kSimulated : 0));
  enqueue.attached.get<PlannedSnapshot>(PlannedSnapshot{
      describer_.describe(*kernel, sizes), kernel->build, quota, candidate, {command.id, flags}});
  enqueue.needsEvent = enqueue.callsDriver = true;
}

void SnapshotChecker::beforeForward(Enqueue& enqueue) {
  const std::uint64_t number = ++begun_;
  const bool isAlone = ended_ + 1 == number;
  if (hasPending() && !enqueue.waits.empty())
    for (EventPtr& event : pending_.behind(enqueue.waits, enqueue.queue.context))
      addWait(enqueue, std::move(event));
  if (enqueue.attached.find<PassedOver>() != nullptr)
    sendNotKept(wire::NotKept::ManySizes, wire::kTransient | wire::kSimulated);
  auto* snapshot = enqueue.attached.find<PlannedSnapshot>();
  if (snapshot == nullptr) return;
  if (++taken_ > wire::kMaxSnapshots) return stopKeeping(wire::NotKept::TooMany);

  wire::KeptLaunch& launch = snapshot->launch;
  const SnapshotId id = snapshot->id;
  const ReadQueue queue = readQueueOf(enqueue);
  describeImages(queue.route, launch);
  if (encode(launch).size() > wire::kMaxText) return sendNotKept(wire::NotKept::TooLarge, id.flags);
  if (!pending_.makeRoom(
          MemoryReads::bytesFor(launch, SnapshotPart::Before) +
              (id.isTransient() ? 0 : MemoryReads::bytesFor(launch, SnapshotPart::After)),
          queue))
    return sendNotKept(wire::NotKept::NoMemory, id.flags);

  auto reads = std::make_shared<MemoryReads>(queue, id, SnapshotPart::Before);
  EventPtr last = reads->enqueue(launch, enqueue.waits);
  // Before the launch is forwarded, since its kernel may crash the program.
  sendLaunch(id, snapshot->build, encode(launch));
  snapshot->isTaken = true;
  snapshot->number = isAlone ? number : 0;
  if (!last) return;
  pending_.add(std::move(reads), last);
  addWait(enqueue, std::move(last));
}

void SnapshotChecker::afterForward(Enqueue& enqueue) {
  if (auto* added = enqueue.attached.find<AddedWaits>()) added->clear();
  auto* snapshot = enqueue.attached.find<PlannedSnapshot>();
  if (snapshot != nullptr && snapshot->isTaken && !snapshot->id.isTransient() &&
      enqueue.call.succeeded() && enqueue.event != nullptr) {
    auto reads =
        std::make_shared<MemoryReads>(readQueueOf(enqueue), snapshot->id, SnapshotPart::After);
    if (const EventPtr last = reads->enqueue(snapshot->launch, {&enqueue.event, 1}))
      pending_.add(std::move(reads), last, enqueue.event, begun_ == snapshot->number);
  }
  ++ended_;
}

void SnapshotChecker::afterEnqueue(Enqueue& enqueue) {
  const auto* snapshot = enqueue.attached.find<PlannedSnapshot>();
  if (snapshot == nullptr) return;
  if (enqueue.call.succeeded())
    snapshot->simulated.take();
  else if (snapshot->quota != nullptr)
    --*snapshot->quota;
}

}  // namespace bufscope::agent
