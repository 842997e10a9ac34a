#pragma once

#include <QString>
#include <optional>
#include <stop_token>
#include <vector>

#include "model/query/time_scale.h"
#include "views/timeline/lane_layout.h"

namespace bufscope {

/// A time in which some of a fold's buffers live, or some of its threads or queues are busy.
struct Stretch {
  Time start = 0;
  Time end = 0;
  std::uint64_t count = 1;  ///< Of buffers, calls or commands.
  bool estimated = false;
  BufferId buffer{};  ///< The first of those buffers.
};

/// What a fold's row shows of its members.
struct FoldData {
  QString name;    ///< "scratch", or "Buffers" if their names differ.
  QString traits;  ///< "64 KiB each · mesh.cpp:77".
  std::optional<Severity> worst;
  std::vector<Stretch> stretches;
  std::vector<Time> creations;  ///< No closer than can be told apart.
  std::vector<Span> marks;
};

/// What a fold of buffers is at any zoom. It is filled when first drawn, so that a pan need not
/// visit every member.
struct FoldIndex {
  QString name;
  QString traits;
  std::optional<Severity> worst;
  std::vector<FindingId> findings;
  std::vector<Stretch> lifetimes;  ///< By their starts.
  std::vector<Time> latestEnds;    ///< Of each lifetime and those before it.
};

/// "Other threads", or the name that the fold's members share.
QString foldName(const Overview& overview, const Lane& fold);

/// Buffers' lifetimes come from the overview, and the marks of many from their few findings.
FoldData loadFold(Session& session, const Overview& overview, const Lane& fold, TimeRange range,
                  Time resolution, const std::stop_token& stop);

}  // namespace bufscope
