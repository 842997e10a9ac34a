#include <algorithm>
#include <cstdlib>
#include <map>

#include "model/data/wording.h"
#include "model/query/time_text.h"
#include "views/details/details_builder.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"
#include "views/timeline/targets.h"

namespace bufscope {
namespace {

/// The calls of one function in a frame, or the commands of one kernel or function.
struct FrameTally {
  Selection first;
  std::uint64_t count = 0;
  std::uint64_t untimed = 0;
  Time time = 0;
};

struct FrameCensus {
  std::map<LabelId, FrameTally> byLabel;
  bool isWhole = true;
};

template <typename Owner>
FrameCensus takeCensus(Session& session, const FrameTimes& frame, TrackKind kind,
                       const std::vector<Owner>& owners) {
  constexpr std::size_t kMostOwners = 1024;
  std::int64_t spansLeft = 100'000;
  FrameCensus census;
  for (std::size_t i = 0; i < std::min(owners.size(), kMostOwners) && spansLeft > 0; ++i) {
    const TrackId track{kind, number(owners[i].id)};
    session.forEachSpanWhile(track, frame.start, frame.start + frame.duration - 1,
                             [&](const Span& span) {
                               if (span.start < frame.start) return true;
                               FrameTally& tally = census.byLabel[span.label];
                               if (tally.count++ == 0) tally.first = selectionOf(track, span);
                               if (span.estimated || span.end == kOpenEnd)
                                 ++tally.untimed;
                               else
                                 tally.time += span.end - span.start;
                               return --spansLeft > 0;
                             });
  }
  census.isWhole = spansLeft > 0 && owners.size() <= kMostOwners;
  return census;
}

/// "+1.4 ms".
QString changeText(Time change) {
  return (change < 0 ? "−" : "+") + toQt(durationText(std::abs(change)));
}

class FramePage {
 public:
  FramePage(DetailsBuilder& page, const FrameSummary& all, const FrameTimes& frame)
      : page_(page),
        times_(page.session.times()),
        all_(all),
        frame_(frame),
        median_(times_.frameLasting(all.median).value_or(frame)) {}

  void describe() {
    const std::uint64_t position = times_.frameNumber(frame_.start);
    page_.details.heading = "Frame " + toQt(countText(position));
    page_.details.facts =
        dotted({toQt(durationText(frame_.duration)) + " from " + momentText(frame_.start),
                all_.fromMarks ? "marked by the program" : "inferred"});
    addNeighbours(position);
    addComparison();
    addParts();
    addCensus("Commands on the device", TrackKind::QueueCommands, page_.overview.queues);
    addCensus("Calls", TrackKind::ThreadCalls, page_.overview.threads);
    addFindings();
    if (all_.fromMarks) return;
    page_.add({.caption = "Where frames end",
               .text = "Each is assumed to end when this wait returns. Put BUFSCOPE_FRAME() in the "
                       "loop to mark them yourself.",
               .stops = {page_.placeStop(toQt(all_.function), all_.stack)}});
  }

 private:
  Selection selectionOfFrame(const FrameTimes& frame) const {
    return selectionOf({TrackKind::Frames}, spanOf(frame, all_));
  }

  /// A smaller difference is not worth reading.
  bool isNotable(Time change) const {
    return std::abs(change) > std::max(frame_.duration, median_.duration) / 100;
  }

  void addNeighbours(std::uint64_t position) {
    Occurrences& place = page_.details.occurrences;
    place = {.before = position - 1, .here = 1, .total = times_.frameNumber(kOpenEnd)};
    if (const auto earlier = times_.frameFrom(frame_.start - 1);
        earlier && earlier->start < frame_.start)
      place.previous = selectionOfFrame(*earlier);
    if (const auto later = times_.frameFrom(frame_.start + frame_.duration))
      place.next = selectionOfFrame(*later);
  }

  void addComparison() {
    if (median_.start == frame_.start) return page_.add({.text = "This is the median frame."});
    const Time change = frame_.duration - median_.duration;
    QString text = "It takes about as long as the median frame.";
    if (std::abs(change) > median_.duration / 20) {
      const auto changeOf = [this](std::size_t i) {
        return frame_.split.parts[i] - median_.split.parts[i];
      };
      std::size_t chief = 0;
      for (std::size_t i = 1; i < kTimeParts; ++i)
        if (change > 0 ? changeOf(i) > changeOf(chief) : changeOf(i) < changeOf(chief)) chief = i;
      text = QString("It is %1 %2 than the median frame. The largest change is in %3 (%4).")
                 .arg(toQt(durationText(std::abs(change))), change > 0 ? "longer" : "shorter",
                      toQt(kTimePartWords.at(chief)), changeText(changeOf(chief)));
    }
    page_.add({.text = text,
               .stops = {{.text = "The median frame",
                          .note = toQt(durationText(median_.duration)),
                          .link = selectionOfFrame(median_)}}});
  }

  void addParts() {
    Section section{"Where the time went"};
    for (std::size_t i = 0; i < kTimeParts; ++i) {
      const Time time = frame_.split.parts[i];
      const Time change = time - median_.split.parts[i];
      if (time <= frame_.duration / 200 && !isNotable(change)) continue;
      section.facts.emplace_back(
          toQt(kTimePartWords.at(i)),
          toQt(durationText(time)) + (isNotable(change) ? " (" + changeText(change) + ")" : ""));
    }
    page_.add(std::move(section));
  }

  QString tallyText(const FrameTally& own, const FrameTally& usual, bool compares) const {
    QString count = own.count == 0   ? "none"
                    : own.count == 1 ? "once"
                                     : toQt(counted(own.count, "time"));
    if (compares && own.count != usual.count)
      count += " (median frame: " + toQt(countText(usual.count)) + ')';
    if (own.count == own.untimed) return dotted({count, own.count == 0 ? "" : "not timed"});
    QString time = (own.untimed > 0 ? "at least " : "") + toQt(durationText(own.time));
    if (compares && own.untimed + usual.untimed == 0 && isNotable(own.time - usual.time))
      time += " (" + changeText(own.time - usual.time) + ')';
    return dotted({count, time});
  }

  /// The most time first, and last what only the median frame has.
  template <typename Owner>
  void addCensus(const QString& caption, TrackKind kind, const std::vector<Owner>& owners) {
    FrameCensus own = takeCensus(page_.session, frame_, kind, owners);
    FrameCensus usual = takeCensus(page_.session, median_, kind, owners);
    const bool compares = own.isWhole && usual.isWhole;
    for (const auto& [label, tally] : usual.byLabel)
      if (compares) own.byLabel.try_emplace(label);
    std::vector<std::pair<LabelId, FrameTally>> rows(own.byLabel.begin(), own.byLabel.end());
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) {
      return std::pair(row.second.time, row.second.count);
    });
    page_.addPaged({caption, own.isWhole ? "" : "There are too many to count them all."},
                   rows.size(), [&](std::size_t i) {
                     const auto& [label, tally] = rows[i];
                     const QString name = page_.label(label);
                     Stop stop = tally.count > 0 ? page_.spanLink(name, tally.first)
                                                 : Stop{.text = name, .tone = Tone::Neutral};
                     stop.frame.reset();  // Its place would take a line of its own.
                     stop.note = tallyText(tally, usual.byLabel[label], compares);
                     return stop;
                   });
  }

  void addFindings() {
    std::map<FindingId, Span> marks;
    int marksLeft = 10'000;
    page_.session.forEachSpanWhile({TrackKind::AllMarks}, frame_.start,
                                   frame_.start + frame_.duration - 1, [&](const Span& mark) {
                                     marks.emplace(static_cast<FindingId>(mark.value), mark);
                                     return --marksLeft > 0;
                                   });
    page_.addMarkedFindings("Findings in this frame", marks);
  }

  DetailsBuilder& page_;
  TimeReader times_;
  const FrameSummary& all_;
  const FrameTimes& frame_;
  FrameTimes median_;
};

}  // namespace

void describeFrame(DetailsBuilder& page, const Span& selected) {
  const std::optional<FrameSummary> all = page.session.times().frameSummary();
  const std::optional<FrameTimes> frame = page.session.times().frameFrom(selected.start);
  if (all && frame && selected.count == 1) return FramePage(page, *all, *frame).describe();
  page.details.heading = spanTitle(selected, TrackKind::Frames, {});
  page.add({.text = spanFacts(selected, TrackKind::Frames).join('\n')});
}

}  // namespace bufscope
