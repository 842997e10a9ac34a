#pragma once

#include <deque>

#include "model/data/ids.h"
#include "model/database/sqlite.h"
#include "model/store/frame_writer.h"

namespace bufscope {

/// Keeps a session under a size by dropping its oldest detail. Findings and totals stay. The raw
/// stream goes first and whole, since a part of it could not be analysed again.
class Trimmer {
 public:
  /// A `limit` of 0 is none.
  Trimmer(Database& database, FrameWriter& frames, std::uint64_t limit)
      : database_(database), frames_(frames), limit_(limit), threshold_(limit / 10 * 9) {}

  /// After each frame of the stream: how far the analysis has come.
  void notePlace(Time time, CallId call);
  bool isDue();
  /// Only when all that is held back has been written.
  void trim();

  /// 0 until something has been dropped.
  Time detailFrom() const { return detailFrom_; }
  bool isOverLimit() const { return overLimit_; }

 private:
  struct Place {
    Time time;
    CallId call;
  };

  std::uint64_t bytesIn(const char* pagesPragma);
  std::uint64_t usedBytes();
  void dropBefore(Place place);
  void dropBuffersBefore(Time time);

  Database& database_;
  FrameWriter& frames_;
  std::uint64_t limit_;
  std::uint64_t threshold_;
  std::deque<Place> places_;
  Time detailFrom_ = 0;
  bool overLimit_ = false;
};

}  // namespace bufscope
