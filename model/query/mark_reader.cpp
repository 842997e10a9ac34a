#include "model/query/mark_reader.h"

#include <algorithm>

#include "model/database/sqlite.h"
#include "model/query/track_walk.h"

namespace bufscope {

std::vector<TrackId> MarkReader::partsOf(TrackId track) {
  const std::int64_t version = database_.value<std::int64_t>("PRAGMA data_version").value_or(0);
  if (std::exchange(version_, version) != version) {
    findings_.clear();
    paths_.clear();
    for (Rows rows =
             database_.query("SELECT mark, finding FROM finding_marks WHERE mark != finding");
         rows.next();) {
      const auto path = rows.take<std::uint32_t>();
      paths_.emplace(findings_[path] = rows.take<std::uint32_t>(), path);
    }
  }
  std::vector<TrackId> parts{track};
  if (track.kind != TrackKind::FindingMarks) return parts;
  for (auto [each, end] = paths_.equal_range(track.owner); each != end; ++each)
    parts.push_back({track.kind, each->second});
  return parts;
}

Span MarkReader::withFinding(Span mark) const {
  if (const auto found = findings_.find(mark.value); found != findings_.end())
    mark.value = found->second;
  return mark;
}

std::vector<Span> MarkReader::spans(TrackId track, Time from, Time to, Time resolution) {
  const Snapshot snapshot(database_);
  const std::vector<TrackId> parts = partsOf(track);
  std::vector<Span> marks;
  for (const TrackId part : parts)
    for (const Span& mark : tracks_.spans(part, from, to, resolution))
      marks.push_back(withFinding(mark));
  if (parts.size() == 1) return marks;
  std::ranges::stable_sort(marks, {}, &Span::start);
  return resolution > 0 ? foldNeighbours(marks, resolution) : marks;
}

void MarkReader::walk(TrackId track, Time from, Time to,
                      const std::function<bool(const Span&)>& visit) {
  walkTracks(database_, partsOf(track), from, to,
             [&](const Span& mark) { return visit(withFinding(mark)); });
}

}  // namespace bufscope
