#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "model/query/track_reader.h"

namespace bufscope {

constexpr bool holdsMarks(TrackKind kind) {
  return kind == TrackKind::ThreadMarks || kind == TrackKind::BufferMarks ||
         kind == TrackKind::FindingMarks || kind == TrackKind::AllMarks;
}

/// A mark is drawn before it is known which finding its path belongs to, so it has that path's id.
/// This gives it the finding's.
class MarkReader {
 public:
  MarkReader(Database& database, TrackReader& tracks) : database_(database), tracks_(tracks) {}

  std::vector<Span> spans(TrackId track, Time from, Time to, Time resolution);
  void walk(TrackId track, Time from, Time to, const std::function<bool(const Span&)>& visit);

 private:
  /// The stored tracks that make up this one.
  std::vector<TrackId> partsOf(TrackId track);
  Span withFinding(Span mark) const;

  Database& database_;
  TrackReader& tracks_;
  std::int64_t version_ = -1;
  std::unordered_map<std::int64_t, std::uint32_t> findings_;
  std::unordered_multimap<std::uint32_t, std::uint32_t> paths_;
};

}  // namespace bufscope
