#pragma once

#include <unordered_map>
#include <vector>

#include "model/data/time_split.h"
#include "model/database/sqlite.h"
#include "model/store/row_batch.h"
#include "model/track/call.h"

namespace bufscope {

/// Writes the table of frames, in jobs. Which wait bounds them, and what a map does, may become
/// clear only late, so all that could be a frame's edge is packed into a temporary table.
class FrameWriter {
 public:
  explicit FrameWriter(Database& database) : database_(database) {}

  // In order of time. `sums` count from the start of the run.
  void addMark(Time time, const TimeParts& sums);
  void addWait(const Moment& call, Time end, const TimeParts& sums);
  /// Some of the time in OtherCommands, which explain() may move.
  void addDoubtful(std::uint32_t doubt, Time duration);
  void explain(std::uint32_t doubt, TimePart part);

  void flush(bool atEnd);
  /// Keeps only the sums of those frames. From then on no frame is cut anew.
  void dropBefore(Time time);

 private:
  /// The source of an edge is this or a stack. That of doubtful time is below it.
  static constexpr std::int64_t kMarks = -1;
  static constexpr std::uint64_t kFewestWaits = 5;

  struct Candidate {
    Time coverage() const { return last - first; }

    wire::Api api{};
    std::uint64_t count = 0;
    Time first = 0;
    Time last = 0;
    Time waited = 0;
  };
  struct Edge {
    Time time = 0;
    TimeParts sums;
  };

  /// Each number of an edge is written as its difference from the last edge's.
  using Differences = std::array<std::uint64_t, 2 + kTimeParts>;

  void addEdge(std::int64_t source, Time time, const TimeParts& sums);
  void storeEdges();
  void cutAll(std::string_view edges);
  void cutNew(bool atEnd);
  std::optional<std::int64_t> chooseSource(bool atEnd) const;
  void restart();
  void cut(const Edge& edge);

  Database& database_;
  // The rest belongs to the jobs.
  RowBatch frames_{database_, "frames"};
  std::string edges_;
  Differences lastWritten_{};
  bool hasTable_ = false;
  std::uint64_t marks_ = 0;
  std::unordered_map<StackId, Candidate> candidates_;
  std::unordered_map<std::uint32_t, TimePart> explained_;
  bool isStale_ = false;
  bool isPinned_ = false;

  std::optional<std::int64_t> source_;
  std::int64_t lastRow_ = 0;
  std::optional<Edge> lastEdge_;
  TimeParts moved_;  ///< Out of OtherCommands, since the last edge.
};

}  // namespace bufscope
