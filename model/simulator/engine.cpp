#include "model/simulator/engine.h"

#include <fcntl.h>
#include <llvm/IR/Module.h>

#include <ctime>

#include "capture/posix/files.h"
#include "model/simulator/arguments.h"
#include "model/simulator/sandbox.h"
#include "model/simulator/schedule.h"
#include "model/simulator/watcher.h"

namespace bufscope::simulator {
namespace {

using oclgrind::Memory;
using oclgrind::Size3;
using oclgrind::WorkItem;

std::uint64_t processorTime() {
  return static_cast<std::uint64_t>(std::clock()) * (1'000'000'000 / CLOCKS_PER_SEC);
}

bool dependsOnGroups(const llvm::Function& kernel) {
  return llvm::any_of(*kernel.getParent(), [](const llvm::Function& function) {
    const llvm::StringRef name = function.getName();
    return function.isDeclaration() && !function.use_empty() &&
           (name.contains("local_") || name.contains("group") || name.contains("barrier"));
  });
}

Size3 groupSizeOf(const oclgrind::Kernel& kernel, const wire::WorkSizes& sizes,
                  LaunchTrace& trace) {
  constexpr std::size_t kUsualGroup = 64;
  std::array<std::size_t, 3> size{};
  kernel.getRequiredWorkGroupSize(size.data());
  if (sizes.group[0] != 0) std::ranges::copy(sizes.group, size.begin());
  if (size[0] == 0) {
    for (size[0] = kUsualGroup; sizes.global[0] % size[0] != 0;) --size[0];
    const bool isTask = sizes.global == std::array<std::uint64_t, 3>{1, 1, 1};
    if (!isTask && dependsOnGroups(*kernel.getFunction())) trace.assumedGroup = size[0];
  }
  for (std::size_t& each : size) each = std::max<std::size_t>(each, 1);
  return {size[0], size[1], size[2]};
}

/// Oclgrind tells a plugin of accesses only while its worker has a work-item. So this takes over
/// when the first one begins, and runs the groups itself, in its own order and for its own time.
class Driver : public oclgrind::Plugin {
 public:
  Driver(oclgrind::Context& context, Watcher& watcher, const TraceRequest& request,
         LaunchTrace& trace)
      : Plugin(&context), context_(context), watcher_(watcher), request_(request), trace_(trace) {
    context.registerPlugin(this);
  }
  Driver(const Driver&) = delete;
  ~Driver() override { context_.unregisterPlugin(this); }

  const std::string& failure() const { return failure_; }

  bool isThreadSafe() const override { return false; }
  void kernelBegin(const oclgrind::KernelInvocation* invocation) override {
    invocation_ = invocation;
  }
  void workItemBegin(const WorkItem* /*item*/) override {
    if (std::exchange(hasTakenOver_, true)) return;
    try {
      runGroups();
    } catch (const oclgrind::FatalError& error) {
      failure_ = "Oclgrind cannot run it (" + std::string(error.what()) + ")";
    } catch (const std::bad_alloc&) {
      failure_ = "Oclgrind ran out of memory";
    }
    isOver_ = true;
    throw oclgrind::FatalError("", "", 0);  // Which ends its worker.
  }

  void memoryLoad(const Memory* memory, const WorkItem* /*item*/, size_t address,
                  size_t size) override {
    watcher_.load({*memory, address, size});
  }
  void memoryStore(const Memory* memory, const WorkItem* /*item*/, size_t address, size_t size,
                   const uint8_t* data) override {
    watcher_.store({*memory, address, size, false, data});
  }
  void memoryAtomicLoad(const Memory* memory, const WorkItem* /*item*/, oclgrind::AtomicOp /*op*/,
                        size_t address, size_t size) override {
    watcher_.load({*memory, address, size, true});
  }
  void memoryAtomicStore(const Memory* memory, const WorkItem* /*item*/, oclgrind::AtomicOp /*op*/,
                         size_t address, size_t size) override {
    watcher_.store({*memory, address, size, true});
  }
  void instructionExecuted(const WorkItem* /*item*/, const llvm::Instruction* /*instruction*/,
                           const oclgrind::TypedValue& result) override {
    if (watcher_.hasMissed()) std::fill_n(result.data, result.size * result.num, 0);
  }
  void log(oclgrind::MessageType /*type*/, const char* /*message*/) override {
    if (!isOver_) watcher_.noteDivergence();
  }

 private:
  bool isToStop() {
    constexpr std::uint64_t kMostRoom = std::uint64_t{1} << 30;
    const std::uint64_t spent = processorTime() - start_;
    if (watcher_.room() > kMostRoom) {
      trace_.gap = "it touches more memory than can be followed";
      return true;
    }
    if (spent < request_.sampleTime) return false;
    const double share =
        static_cast<double>(trace_.groupsDone) / static_cast<double>(trace_.groups);
    const double full = share > 0 ? static_cast<double>(spent) / share : 0;
    const auto limit = static_cast<double>(request_.wholeTime);
    if (spent < request_.wholeTime && full <= limit && !watcher_.hasOverruns()) return false;
    constexpr double kLongest = 1e18;
    if (!watcher_.hasOverruns())
      trace_.fullCost = static_cast<std::uint64_t>(std::min(full, kLongest));
    trace_.gap = watcher_.hasOverruns() ? "it goes out of bounds" : "it takes too long to simulate";
    return true;
  }

  /// False if it was stopped.
  bool runGroup(const Schedule::Index& index) {
    constexpr unsigned kStepsBetweenLooks = 1 << 14;
    const Size3 id(index[0], index[1], index[2]);
    Size3 size = invocation_->getLocalSize();
    for (unsigned axis = 0; axis < 3; ++axis)
      size[axis] = std::min(size[axis], invocation_->getGlobalSize()[axis] - id[axis] * size[axis]);
    oclgrind::WorkGroup group(invocation_, id, size);
    watcher_.beginGroup(group);
    while (true) {
      while (WorkItem* item = group.getNextWorkItem()) {
        watcher_.beginTurn(*item);
        while (item->getState() == WorkItem::READY) {
          watcher_.step();
          if (++steps_ % kStepsBetweenLooks == 0 && isToStop()) return false;
        }
      }
      if (!group.hasBarrier()) return true;
      watcher_.passBarrier(group);
    }
  }

  void runGroups() {
    const Size3 groups = invocation_->getNumGroups();
    Schedule schedule({groups.x, groups.y, groups.z});
    trace_.groups = schedule.size();
    for (auto index = schedule.next(); index && runGroup(*index); index = schedule.next())
      ++trace_.groupsDone;
  }

  oclgrind::Context& context_;
  Watcher& watcher_;
  const TraceRequest& request_;
  LaunchTrace& trace_;
  const oclgrind::KernelInvocation* invocation_ = nullptr;
  std::uint64_t start_ = processorTime();
  unsigned steps_ = 0;
  bool hasTakenOver_ = false;
  bool isOver_ = false;
  std::string failure_;
};

LaunchTrace simulate(oclgrind::Context& context, const LoadedKernel& loaded, const ReplayJob& job,
                     const Arguments& arguments, const TraceRequest& request) {
  Watcher watcher(loaded, job, arguments.addresses(), request.undefined);

  LaunchTrace trace;
  const wire::WorkSizes& sizes = job.launch.sizes;
  Driver driver(context, watcher, request, trace);
  oclgrind::KernelInvocation::run(&context, loaded.kernel.get(), sizes.dimensions,
                                  {sizes.offset[0], sizes.offset[1], sizes.offset[2]},
                                  {sizes.global[0], sizes.global[1], sizes.global[2]},
                                  groupSizeOf(*loaded.kernel, sizes, trace));
  if (!driver.failure().empty()) throw std::runtime_error(driver.failure());
  if (trace.groups == 0) throw std::runtime_error("Oclgrind cannot start it");
  if (trace.assumedGroup != 0)
    trace.gap = "it depends on a work-group size that it leaves to the driver";
  watcher.describe(trace);
  return trace;
}

}  // namespace

Engine::Engine() { context_.unloadPlugins(); }

std::string Engine::trace(const TraceRequest& request) {
  const std::uint64_t start = processorTime();
  const std::optional<ReplayJob> job = decodeReplayJob(request.job);
  if (!job) throw std::runtime_error("its description is damaged");
  const std::string input =
      posix::readAll(posix::Descriptor(open(ReplayJob::kBuildFile, O_RDONLY | O_CLOEXEC)).get());
  LoadedKernel loaded = programs_.load(input, job->launch.kernel);
  if (!request.quotesSource) loaded.units.clear();
  const Arguments arguments(context_, *job, *loaded.kernel);
  const std::uint64_t preparation = processorTime() - start;
  return runSandboxed(
      [&] {
        LaunchTrace trace = simulate(context_, loaded, *job, arguments, request);
        trace.cost = preparation + processorTime();
        return encode(std::move(trace));
      },
      request.isForeign);
}

}  // namespace bufscope::simulator
