#include <QPainter>
#include <algorithm>

#include <array>
#include "model/data/wording.h"
#include "model/query/zero_copy_text.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/crisp.h"
#include "views/timeline/lane_header.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/levels.h"
#include "views/timeline/marks.h"
#include "views/timeline/traffic.h"

namespace bufscope {
namespace {

// A mapped region is tall enough to enclose the uses and keep its caption above them, so that a
// kernel on a mapped buffer is seen inside the map.
constexpr int kMapCaptionHeight = 17;
constexpr int kUseHeight = 18;
constexpr int kMapHeight = kMapCaptionHeight + kUseHeight + 3;
constexpr int kTrafficHeight = 16;
constexpr int kTrafficPitch = kTrafficHeight + 4;
constexpr int kCountsHeight = 29;
constexpr int kEventRows = 3;
constexpr int kEventHeight = 14;
constexpr int kEventsHeight = kEventRows * (kEventHeight + 2) + 4;
/// Three lines of text, a badge and the line of the counts.
constexpr int kLeastHeightWithBadge = 98;

TrackId trackOf(TrackKind kind, const BufferInfo& buffer) { return {kind, number(buffer.id)}; }

/// The rows between the maps and the counts. A lane has only those that it needs.
std::vector<TrackKind> trafficRows(const Overview& overview, const BufferInfo& buffer) {
  std::vector<TrackKind> rows;
  if (overview.withCamera.contains(buffer.id)) rows.push_back(TrackKind::CameraHolds);
  if (overview.withHostAccesses.contains(buffer.id)) rows.push_back(TrackKind::HostAccesses);
  if (overview.withCopies.contains(buffer.id)) rows.push_back(TrackKind::ShadowCopies);
  if (overview.withCacheMarks.contains(buffer.id)) rows.push_back(TrackKind::CacheMaintenance);
  return rows;
}

QString rowName(TrackKind kind) {
  if (kind == TrackKind::CameraHolds) return "camera";
  if (kind == TrackKind::CacheMaintenance) return "cache";
  return kind == TrackKind::HostAccesses ? "host" : "copies";
}

int mapsTop(const Overview& overview, const BufferInfo& buffer) {
  return overview.worstOfBuffer.contains(buffer.id) ? kMarkRowHeight + 1 : 7;
}

/// Where the nth of trafficRows() lies in a lane's header or body.
QRectF trafficArea(const Overview& overview, const BufferInfo& buffer, const QRectF& area,
                   std::size_t nth) {
  const double bottom = area.top() + mapsTop(overview, buffer) + kMapHeight +
                        kTrafficPitch * static_cast<double>(nth + 1);
  return {area.left(), bottom - kTrafficHeight, area.width(), kTrafficHeight};
}

bool keptAlive(const BufferInfo& buffer) {
  return buffer.destroyed != kOpenEnd && buffer.destroyed > buffer.released &&
         !isAllocation(buffer);
}

struct Counts {
  std::vector<Plateau> program;
  /// The stretches in which the driver's count differs from the program's.
  std::vector<std::vector<Plateau>> driver;
};

bool agrees(const Span& reading, const std::vector<Span>& program) {
  const auto later = std::partition_point(
      program.begin(), program.end(), [&](const Span& each) { return each.start <= reading.end; });
  return later != program.begin() && std::prev(later)->value == reading.value;
}

Counts visibleCounts(const Scene& scene, const BufferInfo& buffer) {
  const TrackId own = trackOf(TrackKind::BufferReferences, buffer);
  const Time end = keptAlive(buffer) ? buffer.destroyed : buffer.released;
  Counts counts{visiblePlateaus(scene, own, end)};
  bool continues = false;
  for (const Plateau& plateau :
       visiblePlateaus(scene, trackOf(TrackKind::DriverReferences, buffer), end)) {
    const bool differs = !agrees(*plateau.level, scene.data.spans(own));
    if (differs && !continues) counts.driver.emplace_back();
    if (differs) counts.driver.back().push_back(plateau);
    continues = differs;
  }
  return counts;
}

void paintCounts(Canvas& canvas, const BufferInfo& buffer, const QRectF& row) {
  const Scene& scene = canvas.scene;
  const Counts counts = visibleCounts(scene, buffer);
  LevelPlot plot{row, std::max<std::int64_t>(highestOf(counts.program), 2)};
  for (const auto& stretch : counts.driver)
    plot.ceiling = std::max(plot.ceiling, highestOf(stretch));

  QPolygonF line = plot.stepLine(scene.scale, counts.program);
  if (!line.empty() && scene.scale.range.contains(buffer.created))
    line.prepend({line.first().x(), plot.y(0)});
  drawCrisp(canvas.painter, line, scene.theme.references);
  plot.addTargets(canvas, trackOf(TrackKind::BufferReferences, buffer), counts.program);

  canvas.painter.setPen(driverCountPen(scene.theme));
  for (const auto& stretch : counts.driver) {
    canvas.painter.drawPolyline(plot.stepLine(scene.scale, stretch));
    // The count is known only where it was read.
    for (const Plateau& reading : stretch) {
      const QPointF at(scene.scale.x(reading.from), plot.y(reading.level->value));
      if (scene.scale.x(reading.to) - at.x() > 12)
        canvas.painter.fillRect(QRectF(at - QPointF(2, 2), QSizeF(4, 4)), scene.theme.driver);
    }
    plot.addTargets(canvas, trackOf(TrackKind::DriverReferences, buffer), stretch, true);
  }
}

void paintKeptAlive(Canvas& canvas, const BufferInfo& buffer, double y, bool captioned) {
  const Scene& scene = canvas.scene;
  const double left = std::max(scene.scale.x(buffer.released), scene.scale.left);
  const double right = std::min(scene.scale.x(buffer.destroyed), scene.scale.right());
  if (right - left < 2) return;
  canvas.painter.setPen(keptAlivePen(scene.theme));
  canvas.painter.drawLine(QPointF(left, y), QPointF(right, y));

  const QString caption = "kept alive by the driver";
  const QRectF room(left + 4, y - kUseHeight / 2.0 - kMapCaptionHeight, right - left - 4,
                    kMapCaptionHeight);
  if (captioned &&
      QFontMetricsF(fontFor(TextRole::Small)).horizontalAdvance(caption) < room.width())
    paintText(canvas.painter, room, caption, TextRole::Small, scene.theme.driver);
  canvas.targets.push_back({.area = {left, y - 6, right - left, 12},
                            .track = trackOf(TrackKind::DriverReferences, buffer),
                            .note = "Kept alive by the driver for " +
                                    toQt(durationText(buffer.destroyed - buffer.released)) +
                                    "\nafter the program released its last reference"});
}

void paintLifetime(Canvas& canvas, const BufferInfo& buffer, double y) {
  const Scene& scene = canvas.scene;
  QPainter& painter = canvas.painter;
  const bool openEnded = buffer.released == kOpenEnd;
  const double left = std::round(scene.scale.x(buffer.created)) + 0.5;
  const double right =
      openEnded ? scene.scale.right() - 3 : std::round(scene.scale.x(buffer.released)) + 0.5;
  if (right < left) return;

  const QColor& colour = scene.theme.lifetime;
  drawCrisp(painter, QList<QPointF>{{left, y}, {right, y}}, colour);
  if (!buffer.adopted) drawCrisp(painter, QList<QPointF>{{left, y - 5}, {left, y + 5}}, colour);
  if (openEnded)
    painter.drawPolyline(QPolygonF({{right - 5, y - 4}, {right, y}, {right - 5, y + 4}}));
  else
    drawCrisp(painter, QList<QPointF>{{right, y - 5}, {right, y + 5}}, colour);
  canvas.targets.push_back({.area = {left - 2, y - 5, right - left + 4, 10},
                            .note = scene.overview.lifetimeText(buffer)});
}

/// Each takes the first row that is free. The last row takes the rest, one over the other.
void paintHeldEvents(Canvas& canvas, TrackId track, const QRectF& area) {
  std::array<std::vector<Span>, kEventRows> rows;
  for (const Span& span : canvas.scene.data.spans(track)) {
    std::size_t row = 0;
    while (row + 1 < rows.size() && !rows.at(row).empty() && rows.at(row).back().end > span.start)
      ++row;
    rows.at(row).push_back(span);
  }
  QRectF line(area.left(), area.top(), area.width(), kEventHeight);
  for (const std::vector<Span>& spans : rows) {
    paintBars(canvas, track, spans, line, kEventHeight);
    line.translate(0, kEventHeight + 2);
  }
}

/// A closed lane too keeps its marks above its bars, where they cover no caption.
int closedMarksHeight(const Overview& overview, const Lane& lane) {
  return overview.worstOfBuffer.contains(overview.buffers[lane.id.index].id) ? kMarkRowHeight - 2
                                                                             : 0;
}

/// The lane without the events that may be shown under it.
QRectF withoutEvents(const Lane& lane, const QRectF& area) {
  return area.adjusted(0, 0, 0, lane.showsEvents ? -kEventsHeight : 0);
}

class BufferLane : public LanePainter {
 public:
  QString name(const Overview& overview, const Lane& lane) const override {
    return toQt(overview.buffers[lane.id.index].name);
  }

  int height(const Overview& overview, const Lane& lane) const override {
    if (!lane.open) return kLineLaneHeight + closedMarksHeight(overview, lane);
    const BufferInfo& buffer = overview.buffers[lane.id.index];
    const auto rows = static_cast<int>(trafficRows(overview, buffer).size());
    return std::max(mapsTop(overview, buffer) + kMapHeight + rows * kTrafficPitch + kCountsHeight,
                    hasVerdict(buffer) ? kLeastHeightWithBadge : 0) +
           (lane.showsEvents ? kEventsHeight : 0);
  }

  double axis(const Overview& overview, const Lane& lane) const override {
    if (!lane.open) return closedMarksHeight(overview, lane) + (kLineLaneHeight - 1) / 2.0;
    return mapsTop(overview, overview.buffers[lane.id.index]) + kMapCaptionHeight +
           kUseHeight / 2.0;
  }

  std::vector<TrackId> tracks(const Overview& overview, const Lane& lane) const override {
    const BufferInfo& buffer = overview.buffers[lane.id.index];
    std::vector<TrackId> all;
    const auto add = [&](const std::vector<TrackKind>& kinds) {
      for (const TrackKind kind : kinds) all.push_back(trackOf(kind, buffer));
    };
    add({TrackKind::BufferMaps, TrackKind::BufferUses, TrackKind::BufferMarks});
    if (!lane.open) return all;
    if (!isAllocation(buffer)) add({TrackKind::BufferReferences, TrackKind::DriverReferences});
    add(trafficRows(overview, buffer));
    if (lane.showsEvents) add({TrackKind::BufferEvents});
    return all;
  }

  void paintHeader(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const Theme& theme = scene.theme;
    QPainter& painter = canvas.painter;
    const BufferInfo& buffer = scene.overview.buffers[lane.id.index];
    const QString traits = scene.overview.bufferText(buffer);
    const QString site = dotted(
        {scene.overview.places.at(buffer.createdAt), scene.overview.processText(buffer.process)});

    QStringList note{toQt(buffer.name), traits, site, scene.overview.lifetimeText(buffer)};
    if (isHostShared(buffer)) note << toQt(verdictText(buffer.zeroCopy));
    // The id tells apart the buffers of one site, and is what `export --buffer` takes.
    LaneTitle title{.name = toQt(buffer.name), .note = note.join('\n'), .tag = idText(buffer.id)};
    const auto worst = scene.overview.worstOfBuffer.find(buffer.id);
    if (worst != scene.overview.worstOfBuffer.end()) title.worst = worst->second;
    const QRectF rest = paintLaneTitle(canvas, lane, area, title);
    if (!lane.open) {
      const QString brief = lane.members     ? toQt(countText(lane.members->size())) + " nested"
                            : buffer.adopted ? QString()
                                             : toQt(bytesText(buffer.bytes));
      if (QFontMetricsF(fontFor(TextRole::Small)).horizontalAdvance(brief) < rest.width())
        paintText(painter, rest, brief, TextRole::Small, theme.muted);
      return;
    }

    paintText(painter, headerLine(lane, area, 1), traits, TextRole::Small, theme.muted);
    QRectF siteLine = headerLine(lane, area, 2).translated(0, -1);
    const std::vector<TrackKind> rows = trafficRows(scene.overview, buffer);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const QRectF line = trafficArea(scene.overview, buffer, area, i).adjusted(0, 0, -8, 0);
      const double used =
          paintText(painter, line, rowName(rows[i]), TextRole::Small, theme.muted, Qt::AlignRight);
      if (line.intersects(siteLine)) siteLine.setRight(line.right() - used - 8);
    }
    paintText(painter, siteLine, withEndKept(site, TextRole::Small, siteLine.width()),
              TextRole::Small, theme.muted);
    if (hasVerdict(buffer)) paintVerdictBadge(canvas, buffer, headerLine(lane, area, 3));
    paintCountsCaption(canvas, lane, buffer, withoutEvents(lane, area));
  }

  void paintBody(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const Overview& overview = scene.overview;
    const BufferInfo& buffer = overview.buffers[lane.id.index];
    const auto row = [&area](double top, double height) {
      return QRectF(area.left(), top, area.width(), height);
    };
    const double middle = area.top() + axis(overview, lane);
    paintLifetime(canvas, buffer, middle + 0.5);
    if (keptAlive(buffer)) paintKeptAlive(canvas, buffer, middle + 0.5, lane.open);
    const QRectF uses = row(middle - kUseHeight / 2.0, kUseHeight);
    if (lane.open) {
      paintBars(canvas, trackOf(TrackKind::BufferMaps, buffer),
                row(uses.top() - kMapCaptionHeight, kMapHeight), kMapCaptionHeight + 1);
    } else {
      paintBars(canvas, trackOf(TrackKind::BufferMaps, buffer), uses.adjusted(0, -3, 0, 3), 0);
    }
    paintBars(canvas, trackOf(TrackKind::BufferUses, buffer), uses, kUseHeight);

    if (lane.open) {
      const std::vector<TrackKind> rows = trafficRows(overview, buffer);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const QRectF line = trafficArea(overview, buffer, area, i);
        if (rows[i] == TrackKind::CameraHolds)
          paintBars(canvas, trackOf(rows[i], buffer), line, line.height());
        else
          paintTraffic(canvas, trackOf(rows[i], buffer), line);
      }
      const double bottom = withoutEvents(lane, area).bottom();
      paintCounts(canvas, buffer, row(bottom - kCountsHeight + 5, kCountsHeight - 12));
      if (lane.showsEvents)
        paintHeldEvents(canvas, trackOf(TrackKind::BufferEvents, buffer),
                        row(bottom, kEventsHeight));
    }
    const TrackId marks = trackOf(TrackKind::BufferMarks, buffer);
    paintMarks(canvas, marks, scene.data.spans(marks), row(area.top(), kMarkRowHeight),
               {.annotated = overview.worstOfBuffer.contains(buffer.id),
                .holdsSelection = lane.id == scene.currentLane});
  }

 private:
  static void paintCountsCaption(Canvas& canvas, const Lane& lane, const BufferInfo& buffer,
                                 const QRectF& area) {
    const Scene& scene = canvas.scene;
    const Counts counts = visibleCounts(scene, buffer);
    QRectF line = headerLine(lane, area, 0);
    line.moveBottom(area.bottom() - 2);
    if (scene.interactive && scene.overview.withEvents.contains(buffer.id)) {
      paintDisclosure(canvas.painter, {line.left() + 4, line.center().y()}, lane.showsEvents,
                      scene.theme.accent);
      const double width = 12 + paintText(canvas.painter, line.adjusted(12, 0, 0, 0), "events",
                                          TextRole::Small, scene.theme.accent);
      canvas.targets.push_back(
          {.area = {line.left() - 4, line.top(), width + 8, line.height()},
           .note = "The events that the program holds of commands on this buffer (E)",
           .control = Control::Events});
      line.setLeft(line.left() + width + 8);
    }
    const auto add = [&](const QString& text, const QColor& colour) {
      const double used =
          paintText(canvas.painter, line, text, TextRole::Small, colour, Qt::AlignRight);
      line.setRight(line.right() - used - 8);
    };
    if (!counts.driver.empty())
      add("driver " + trendText(counts.driver.back()), scene.theme.driver);
    if (!counts.program.empty()) add("references " + trendText(counts.program), scene.theme.muted);
  }
};

}  // namespace

const LanePainter& bufferLanePainter() {
  static const BufferLane kPainter;
  return kPainter;
}

}  // namespace bufscope
