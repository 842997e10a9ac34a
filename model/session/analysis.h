#pragma once

#include <chrono>

#include "model/rules/rule.h"
#include "model/sharing/copy_ledger.h"
#include "model/simulation/simulation.h"
#include "model/store/memory_writer.h"
#include "model/store/session_writer.h"
#include "model/store/snapshot_writer.h"
#include "model/store/trace_writer.h"
#include "model/stream/limits.h"
#include "model/stream/work_limit.h"

namespace bufscope {

/// The pipeline from a stream's frames to a session file: decode, track, judge, store.
class Analysis {
 public:
  Analysis(const std::filesystem::path& file, std::optional<SymbolArchive> archive,
           const SymbolOptions& symbols, Keeping keeping = {});

  void setStreamVersion(std::uint32_t version) { writer_.setStreamVersion(version); }
  /// `listener` is given each piece of the program's output, with 1 for stdout and 2 for stderr.
  void listenToOutput(std::function<void(int, std::string_view)> listener) {
    onOutput_ = std::move(listener);
  }
  /// For a file, which may be anyone's. From the thread that calls add().
  void limitWork() { work_.emplace(); }
  /// Asked every few records. Once it gives true, frames are stored and no longer analysed.
  void stopWhen(std::function<bool()> isToStop) { isToStop_ = std::move(isToStop); }

  /// For a stream that has its launches' inputs. `afterEach` may publish.
  void simulateWith(Simulation::Options options, std::function<void()> afterEach = {}) {
    simulation_.emplace(std::move(options));
    afterTrace_ = std::move(afterEach);
  }

  /// False if the frame is damaged. Nothing after it can be trusted. Throws Error past a limit.
  bool add(std::string_view frame);
  /// For the stream of a session, which has its chunks apart. Throws Damaged.
  void takeChunksOf(Database& session) { writer_.chunks().copyFrom(session); }
  /// The stream cannot be read further, for this reason.
  void endAtDamage(std::string_view cause) { damage_ = cause; }
  /// A sentence for the summary.
  void remark(std::string text) { remarks_.push_back(std::move(text)); }
  /// Commits, if `period` has passed and commits would not take more than a fifth of the time.
  /// Says whether an error or a warning has come or gone while the program runs.
  bool publish(std::chrono::milliseconds period);
  /// Simulates the launches that are left, from the thread that has called add().
  void finishSimulation();
  /// Throws Error if the stream has no calls to show.
  Summary finish();

  /// Whether the file is of some use even if nothing more can be written.
  bool hasPublishedCalls() const { return published_ && tracker_.failure().empty(); }
  bool hasCalls() const { return tracker_.summary().calls > 0 && tracker_.failure().empty(); }
  /// Whether the program was run at all.
  bool hasStarted() const { return started_; }
  bool hasDetached() const { return tracker_.summary().detached; }
  const std::string& lastOutput() const { return lastOutput_; }

 private:
  void feed(const wire::Record& record);
  bool store(std::string_view frame);
  void simulate(bool isLast);
  Summary summarise();

  SessionWriter writer_;
  StackCatalog stacks_;
  MemoryWriter memory_{writer_.database(), stacks_};
  SnapshotWriter snapshots_{writer_.database(), stacks_, writer_.kernels()};
  TraceWriter traces_{writer_.database(), writer_.kernels()};
  Findings findings_;
  std::vector<std::unique_ptr<Rule>> rules_;
  Tracker tracker_;
  CopyLedger copies_;
  std::optional<Simulation> simulation_;
  std::function<void()> afterTrace_;
  std::uint64_t lastTime_ = 0;
  std::function<void(int, std::string_view)> onOutput_;
  std::string lastOutput_;
  bool started_ = false;
  StreamLimits limits_;
  std::optional<WorkLimit> work_;
  std::function<bool()> isToStop_;
  std::size_t sinceLook_ = 1 << 16;
  bool stopped_ = false;
  std::string damage_;
  std::vector<std::string> remarks_;
  bool published_ = false;
  std::chrono::steady_clock::time_point nextCommit_;
};

}  // namespace bufscope
