#pragma once

#include "model/data/span.h"
#include "model/data/time_split.h"

namespace bufscope {

class Database;

inline Span spanOf(const FrameTimes& frame, const FrameSummary& source) {
  return {frame.start, frame.start + frame.duration, SpanKind::Frame, !source.fromMarks};
}

/// Reads where the time went. See Session::times().
class TimeReader {
 public:
  explicit TimeReader(Database& database) : database_(database) {}

  /// Empty if the run has neither frame marks nor a wait that repeats.
  std::optional<FrameSummary> frameSummary();
  /// The same without its counts and times, which cost a pass over all frames.
  std::optional<FrameSummary> frameSource();
  /// Those that begin in [from, to], in order.
  std::vector<FrameTimes> frames(Time from = 0, Time to = kOpenEnd);
  /// The first that ends after `time`.
  std::optional<FrameTimes> frameFrom(Time time);
  /// The first of this length.
  std::optional<FrameTimes> frameLasting(Time duration);
  /// From 1, among those that --max-size has left.
  std::uint64_t frameNumber(Time start);
  /// Those that meet [from, to], as spans. Neighbours shorter than `resolution` become one span
  /// whose count is 2, since counting them would cost a pass. Inferred frames are `estimated`.
  std::vector<Span> frameSpans(Time from, Time to, Time resolution);

  /// The longest first.
  std::vector<WaitTimes> waitSites();
  /// Without its function and stack. Empty unless that call blocked, and has been split by now.
  std::optional<WaitTimes> wait(CallId call);
  /// The costliest first.
  std::vector<StartUpCost> startUp();

 private:
  std::optional<FrameTimes> frameAt(std::optional<Time> start);

  Database& database_;
};

}  // namespace bufscope
