#include "model/query/framing.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace bufscope {
namespace {

enum class Side : std::uint8_t { Before, After };

/// The start of the nth span to one side of `time`, or of the farthest if there are fewer. The
/// search widens step by step, so it costs little however long the track is.
std::optional<Time> neighbour(Session& session, TrackId track, Time time, Side side,
                              std::size_t nth, TimeRange run) {
  const bool before = side == Side::Before;
  for (Time reach = 10'000;; reach *= 4) {
    const TimeRange searched =
        before ? TimeRange{time - reach, time - 1} : TimeRange{time + 1, time + reach};
    std::vector<Time> starts;
    for (const Span& span : session.spans(track, searched.from, searched.to, reach / 1000))
      if (searched.contains(span.start))
        starts.insert(starts.end(), std::min<std::uint64_t>(span.count, nth), span.start);
    if (before) std::reverse(starts.begin(), starts.end());
    if (starts.size() >= nth) return starts[nth - 1];
    if (reach >= run.length()) return starts.empty() ? std::nullopt : std::optional(starts.back());
  }
}

}  // namespace

TimeRange frameExtent(TimeRange extent, TimeRange shown, TimeRange run) {
  // About 20 pixels.
  constexpr Time kMostTimesLonger = 40;
  // Closer than this, a brief call would be seen without what surrounds it.
  constexpr Time kLeastLength = 2'000'000;
  const Time length = std::clamp<Time>(extent.length(), 0, run.length());
  const Time longest = std::max(
      std::min(length, TimeRange::kLatest / kMostTimesLonger) * kMostTimesLonger, kLeastLength);
  const Time wanted = std::clamp(shown.length(), length + length / 5, longest);
  if (shown.length() <= longest && shown.contains(extent.from) && shown.contains(extent.to))
    return shown;
  return TimeRange{0, wanted}.centredOn(extent.centre()).keptWithin(run);
}

TimeRange frameFinding(Session& session, const Finding& finding, Time time, TimeRange run) {
  time = std::clamp(time, run.from, run.to);
  const auto find = [&](TrackId track, Side side, std::size_t nth) {
    return neighbour(session, track, time, side, nth, run);
  };
  const auto finish = [&](Time from, Time to) {
    return TimeRange{from, to}.padded(0.05).keptWithin(run);
  };

  const TrackId frames{TrackKind::Frames};
  const TrackId repeats{TrackKind::FindingMarks, number(finding.id)};
  const TrackId calls{TrackKind::ThreadCalls, number(finding.thread)};

  // A first frame that waits for a compiler would shrink its own calls to nothing.
  const std::optional<Time> second = find(repeats, Side::After, 1);
  const Time period = second ? (find(repeats, Side::After, 5).value_or(*second) - *second) / 4 : 0;
  constexpr Time kMostPeriods = 8;
  constexpr Time kShortestFrame = 1'000'000;
  if (finding.count > 5 && period >= kShortestFrame && *second - time > kMostPeriods * period)
    return finish(time - period, time + period);

  const std::optional<Time> frameStart = find(frames, Side::Before, 1);
  const std::optional<Time> laterFrame = find(frames, Side::After, 3);
  if (frameStart && laterFrame) return finish(*frameStart, *laterFrame);

  if (const std::optional<Time> later = find(repeats, Side::After, 2)) {
    const Time lead = (*later - time) / 6;
    return finish(time - lead, *later + lead);
  }
  if (const std::optional<Time> earlier = find(repeats, Side::Before, 2))
    return finish(*earlier, time + (time - *earlier) / 4);

  constexpr std::size_t kCallsAround = 8;
  Time from = find(calls, Side::Before, kCallsAround).value_or(time);
  // What came before the story, such as a slow build, would only shrink it.
  if (!finding.related.empty() && finding.related.front().time < time)
    from = std::max(from, finding.related.front().time);
  const Time to = find(calls, Side::After, kCallsAround).value_or(time);
  // Some room on both sides, even if the finding is the program's first or last call.
  const Time room = (to - from) / 4;
  return from == to ? run : finish(std::min(from, time - room), std::max(to, time + room));
}

}  // namespace bufscope
