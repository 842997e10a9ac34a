#pragma once

#include <map>

#include "model/store/frame_writer.h"
#include "model/store/timeline_writer.h"
#include "model/time/start_up.h"
#include "model/time/time_sweep.h"

namespace bufscope {

/// Writes where the time went: blocking calls, frames and start-up.
class TimeWriter : public Observer, TimeSweep::Sink {
 public:
  TimeWriter(Database& database, TimelineWriter& labels)
      : database_(database), labels_(labels), frames_(database) {}

  /// It must hear from the tracker too.
  TimeSweep& sweep() { return sweep_; }
  FrameWriter& frames() { return frames_; }

  void onCallEnd(const Call& call) override;
  void onProcessEnd(const Process& process) override;
  void flush(const StackCatalog& stacks, bool linesMoved, bool atEnd);

 private:
  static constexpr std::size_t kMostDoubts = 1024;
  static constexpr std::size_t kMostBehind = 256;

  struct WaitSums {
    std::uint64_t calls = 0;
    Time duration = 0;
    Time earlier = 0;
    Time unsplit = 0;
    std::map<LabelId, Time> behind;
  };
  /// What the probe tells memory apart by: device, flags, whether an image, size and alignment.
  using MemoryClass = std::tuple<const Device*, std::uint64_t, bool, std::uint64_t, int>;

  /// A buffer with its device, whether others share in it, and whether data moves.
  using MappingKey = std::tuple<BufferId, const Device*, bool, bool>;

  TimeSweep::Work workOf(const Command& command) override;
  void addWait(const TimeSweep::Wait& wait, const TimeParts& sums) override;
  void addMark(Time time, const TimeParts& sums) override { frames_.addMark(time, sums); }
  void addDoubtful(std::uint32_t doubt, Time duration) override {
    frames_.addDoubtful(doubt, duration);
  }

  std::uint32_t doubtAbout(const MemoryPtr& memory, bool movesData);
  void writeWaitSites(const StackCatalog& stacks);
  void writeStartUp(ProcessId process, const StartUp& startUp);

  Database& database_;
  TimelineWriter& labels_;
  FrameWriter frames_;
  RowBatch rows_{database_, "waits"};
  TimeSweep sweep_{*this};
  std::map<std::pair<StackId, LabelId>, WaitSums> waits_;
  bool waitsChanged_ = false;
  std::map<ProcessId, StartUp> startUps_;
  /// Maps that await the probe, by class and by whether a driver that copies would copy in them.
  std::map<std::pair<MemoryClass, bool>, std::pair<std::uint32_t, MemoryPtr>> doubts_;
  absl::flat_hash_map<MappingKey, TimePart> mappingParts_;  ///< Asking the probe is slow.
  std::uint32_t doubtCount_ = 0;
};

}  // namespace bufscope
