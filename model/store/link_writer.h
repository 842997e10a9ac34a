#pragma once

#include <absl/container/flat_hash_set.h>

#include "model/data/links.h"
#include "model/database/step_chunk.h"
#include "model/store/timeline_writer.h"

namespace bufscope {

/// Stores what the details of a selection are made of: the lives of events, what waits for what,
/// and each buffer's kernels and map pointers.
class LinkWriter : public Observer {
 public:
  LinkWriter(Database& database, TimelineWriter& timeline)
      : database_(database), timeline_(timeline) {}

  void onCallBegin(const Process& process, const Call& call) override;
  void onCreate(Object& object) override;
  void onRetain(Object& object, const Moment& moment) override;
  void onRelease(Object& object, const Moment& moment) override;
  void onExcessRelease(Object& object, const Call& call) override;
  void onEnqueue(const CommandPtr& command) override;
  void onWait(const Call& call, std::span<const NodePtr> awaited) override;

  void flush();

 private:
  void addStep(const Object& object, EventRole role, const Moment& moment);
  void writeSteps(StepChunk steps);
  void openNewEvents();
  void addPointer(const Mapping& mapping);
  Span spanOf(const Event& event, Time end);

  Database& database_;
  TimelineWriter& timeline_;
  StepChunk steps_;
  std::int64_t stepChunk_ = 1;
  RowBatch dependencies_{database_, "dependencies"};
  RowBatch bufferKernels_{database_, "buffer_kernels"};
  /// Most are released before anyone could see that they are held.
  std::vector<LocalPtr<Event>> newEvents_;
  absl::flat_hash_map<BufferId, std::uint64_t> lastPointers_;
  absl::flat_hash_set<std::uint64_t> recentKernels_;  ///< A buffer and a label in each.
};

}  // namespace bufscope
