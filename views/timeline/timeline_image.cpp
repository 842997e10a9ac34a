#include "views/timeline/timeline_image.h"

#include <QPainter>
#include <algorithm>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "model/query/framing.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/summary/summary_text.h"
#include "views/timeline/legend.h"
#include "views/timeline/timeline_painter.h"

namespace bufscope {
namespace {

constexpr int kWidth = 1600;
constexpr int kTitleHeight = 40;
constexpr int kFootnoteHeight = 28;

Selection worstFinding(const Overview& overview, std::optional<BufferId> buffer) {
  for (const Finding& finding : overview.findings) {
    Selection selection = Selection::of(finding);
    if (!buffer) return selection;
    selection.buffer = *buffer;
    if (std::count(finding.buffers.begin(), finding.buffers.end(), *buffer) > 0) return selection;
  }
  return {};
}

TimeRange chooseRange(Session& session, const Overview& overview, const ImageOptions& options,
                      const Selection& selection) {
  const TimeRange run = TimeRange::ofRun(overview.summary.duration);
  if (options.from || options.to) {
    const Time from = std::max<Time>(options.from.value_or(run.from), 0);
    const Time to = std::min(options.to.value_or(run.to), TimeRange::kLatest);
    if (from >= overview.summary.duration)
      throw Error("--from is after the end of the run, which took " +
                  durationText(overview.summary.duration));
    if (to <= from) throw Error("--to must be later than the start of the range");
    return {from, to};
  }
  const Finding* finding = overview.finding(selection.finding);
  if (!finding) return run;
  constexpr Time kMostLegibleShrinking = 3;
  const TimeRange framed = frameFinding(session, *finding, selection.time, run);
  return framed.length() < run.length() / kMostLegibleShrinking ? framed : run;
}

/// Lower ranks are the last to be left out.
int rankOf(const Overview& overview, const ImagePlan& plan, LaneId lane) {
  constexpr std::size_t kEssentialPerKind = 4;
  if (lane == laneOf(overview, plan.selection)) return 0;
  if (lane.kind != LaneKind::Buffer) return lane.index < kEssentialPerKind ? 1 : 4;
  const BufferInfo& buffer = overview.buffers[lane.index];
  if (buffer.created > plan.range.to || buffer.released < plan.range.from) return 5;
  return overview.worstOfBuffer.contains(buffer.id) ? 2 : 3;
}

void capLanes(const Overview& overview, ImagePlan& plan) {
  if (plan.lanes.size() <= kMostLanesInImage) return;
  std::vector<std::pair<int, std::size_t>> ranked;
  ranked.reserve(plan.lanes.size());
  for (std::size_t i = 0; i < plan.lanes.size(); ++i)
    ranked.emplace_back(rankOf(overview, plan, plan.lanes[i]), i);
  std::sort(ranked.begin(), ranked.end());
  ranked.resize(kMostLanesInImage);
  std::sort(ranked.begin(), ranked.end(),
            [](const auto& a, const auto& b) { return a.second < b.second; });

  plan.lanesLeftOut = plan.lanes.size() - ranked.size();
  for (std::size_t i = 0; i < ranked.size(); ++i) plan.lanes[i] = plan.lanes[ranked[i].second];
  plan.lanes.resize(ranked.size());
}

void paintTitle(QPainter& painter, const Overview& overview, const Theme& theme) {
  painter.fillRect(0, 0, kWidth, kTitleHeight, theme.panel);
  painter.fillRect(0, kTitleHeight - 1, kWidth, 1, theme.border);
  QRectF rest(12, 0, kWidth - 24, kTitleHeight);
  const auto add = [&](const QString& text, TextRole role, const QColor& colour) {
    rest.setLeft(rest.left() + paintText(painter, rest, text, role, colour) + 18);
  };
  add(programText(overview), TextRole::Heading, theme.text);
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    const QString count = findingCountText(overview, severity);
    if (count.isEmpty()) continue;
    paintSeverityMark(painter, {rest.left() + kSeverityMarkSize / 2, rest.center().y()}, severity,
                      theme);
    rest.setLeft(rest.left() + kSeverityMarkSize + 6);
    add(count, TextRole::Strong, theme.ink(severity).text);
  }
  add(dotted({stateText(overview), factsText(overview)}), TextRole::Body, theme.muted);
  paintText(painter, rest, checkedText(overview), TextRole::Body, theme.muted, Qt::AlignRight);
}

}  // namespace

ImagePlan planImage(Session& session, const Overview& overview, const ImageOptions& options) {
  ImagePlan plan{.lanes = allLanes(overview), .selection = worstFinding(overview, options.buffer)};
  if (options.buffer) {
    if (!overview.buffer(*options.buffer))
      throw Error("the session has no buffer " + std::to_string(number(*options.buffer)) +
                  "; it has " + counted(overview.buffers.size(), "buffer"));
    std::erase_if(plan.lanes, [&](LaneId lane) {
      return lane.kind == LaneKind::Buffer && overview.buffers[lane.index].id != *options.buffer;
    });
    plan.selection.buffer = *options.buffer;
  }
  plan.range = chooseRange(session, overview, options, plan.selection);
  capLanes(overview, plan);
  return plan;
}

QImage renderImage(Session& session, const Overview& overview, const ImagePlan& plan,
                   const Theme& theme) {
  const LaneLayout layout = layOut(overview, plan.lanes);
  const int height = TimelineAreas::kMinimapHeight + TimelineAreas::kRulerHeight +
                     (overview.frames ? TimelineAreas::kFramesHeight : 0) + layout.height() +
                     legendHeight(overview, kWidth);
  const TimelineAreas areas = timelineAreas(overview, QSizeF(kWidth, height));
  const TimeScale scale = areas.scale(plan.range);
  const std::vector<Lane> lanes = layout.between(0, layout.height());
  const LaneData data = loadLanes(session, overview, lanes, scale);
  const MinimapData minimap = loadMinimap(session, overview);

  QStringList footnotes = remarkLines(overview);
  if (plan.lanesLeftOut > 0) {
    footnotes << QString("%1 left out: a picture holds at most %2. Choose a buffer with --buffer.")
                     .arg(toQt(counted(plan.lanesLeftOut, "lane")))
                     .arg(kMostLanesInImage);
  }

  QImage image(kWidth, kTitleHeight + height + kFootnoteHeight * static_cast<int>(footnotes.size()),
               QImage::Format_RGB32);
  image.fill(theme.panel);
  QPainter painter(&image);
  paintTitle(painter, overview, theme);
  painter.translate(0, kTitleHeight);
  paintTimeline(painter, {.theme = theme,
                          .overview = overview,
                          .data = data,
                          .minimap = minimap,
                          .areas = areas,
                          .scale = scale,
                          .lanes = lanes,
                          .layout = &layout,
                          .selection = plan.selection,
                          .links = loadLinks(session, overview, plan.selection),
                          .currentLane = laneOf(overview, plan.selection)});
  QRectF line(12, height, kWidth - 24, kFootnoteHeight);
  for (const QString& footnote : footnotes) {
    paintText(painter, line, footnote, TextRole::Body, theme.muted);
    line.translate(0, kFootnoteHeight);
  }
  painter.end();
  return image;
}

}  // namespace bufscope
