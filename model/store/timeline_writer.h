#pragma once

#include <map>

#include "model/rules/findings.h"
#include "model/store/row_batch.h"
#include "model/store/track_store.h"
#include "model/track/observer.h"

namespace bufscope {

/// Draws what the tracker sees onto tracks, and adds it up.
class TimelineWriter : public Observer {
 public:
  /// A report needs only the calls, by which it names a finding's function.
  TimelineWriter(Database& database, bool isForReport);

  void onCallEnd(const Call& call) override;
  void onCreate(Object& object) override;
  void onRetain(Object& object, const Moment& moment) override;
  void onRelease(Object& object, const Moment& moment) override;
  void onDriverCount(Memory& memory, const Moment& moment, std::uint32_t count) override;
  void onEnqueue(const CommandPtr& command) override;
  void onTimed(const Command& command, Interval interval, bool estimated) override;
  void onObservation(const Observation& seen) override;
  void onCacheRequest(const CacheRequest& request) override;
  void onOffload(const Offload& offload) override;
  void onCameraHold(const CameraHold& hold) override;
  void onProcessEnd(const Process& process) override;
  void onFrameMark(Time time) override;
  void onLoss(Interval interval, std::uint64_t records) override;

  bool isForReport() const { return isForReport_; }
  TrackStore& tracks() { return tracks_; }
  CallId lastCall() const { return lastCall_; }
  LabelId labelOf(std::string_view text);
  LabelId labelOf(const Moment& call);
  LabelId labelOf(const Command& command);
  void add(TrackId track, Span span, std::string_view label);
  void addLevel(TrackId track, const Moment& moment, std::int64_t value);
  void mark(const Finding& finding, const Occurrence& occurrence);
  void flush(const std::vector<const Call*>& unfinished);

 private:
  Span spanOf(const Call& call);
  Span spanOf(const Mapping& mapping);
  void draw(const Observation& seen);
  void countHeld(const Object& object, const Moment& moment, int change);

  Database& database_;
  bool isForReport_;
  RowBatch commands_{database_, "commands"};
  TrackStore tracks_;
  std::map<std::string, LabelId, std::less<>> labels_;
  std::array<LabelId, wire::kApiLimit> functionLabels_{};
  std::vector<std::pair<TrackId, CallId>> shownUnfinished_;

  std::vector<CallCount> callCounts_;  ///< By label.
  CallId lastCall_{};
  std::int64_t liveEvents_ = 0;
  std::uint64_t liveBytes_ = 0;
  Totals totals_;
};

}  // namespace bufscope
