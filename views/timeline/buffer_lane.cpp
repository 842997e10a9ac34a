#include <QPainter>
#include <algorithm>

#include "model/data/wording.h"
#include "model/query/zero_copy_text.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/levels.h"
#include "views/timeline/marks.h"
#include "views/timeline/traffic.h"

namespace bufscope {
namespace {

// A map window is tall enough to enclose the uses and keep its caption above them, so that a
// kernel on a mapped buffer is seen inside the map.
constexpr int kMapCaptionHeight = 17;
constexpr int kUseHeight = 18;
constexpr int kMapHeight = kMapCaptionHeight + kUseHeight + 3;
constexpr int kTrafficHeight = 16;
constexpr int kTrafficPitch = kTrafficHeight + 4;
constexpr int kCountsHeight = 31;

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
  return overview.worstOfBuffer.contains(buffer.id) ? kMarkRowHeight + 1 : 8;
}

/// Where the nth of trafficRows() lies in a lane's header or body.
QRectF trafficArea(const Overview& overview, const BufferInfo& buffer, const QRectF& area,
                   std::size_t nth) {
  const double bottom = area.top() + mapsTop(overview, buffer) + kMapHeight +
                        kTrafficPitch * static_cast<double>(nth + 1);
  return {area.left(), bottom - kTrafficHeight, area.width(), kTrafficHeight};
}

bool keptAlive(const BufferInfo& buffer) {
  return buffer.destroyed != kOpenEnd && buffer.destroyed > buffer.released;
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
  canvas.painter.setPen(referencesPen(scene.theme));
  canvas.painter.drawPolyline(line);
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

void paintKeptAlive(Canvas& canvas, const BufferInfo& buffer, double y) {
  const Scene& scene = canvas.scene;
  const double left = std::max(scene.scale.x(buffer.released), scene.scale.left);
  const double right = std::min(scene.scale.x(buffer.destroyed), scene.scale.right());
  if (right - left < 2) return;
  canvas.painter.setPen(keptAlivePen(scene.theme));
  canvas.painter.drawLine(QPointF(left, y), QPointF(right, y));

  const QString caption = "kept alive by the driver";
  const QRectF room(left + 4, y - kUseHeight / 2.0 - kMapCaptionHeight, right - left - 4,
                    kMapCaptionHeight);
  if (QFontMetricsF(fontFor(TextRole::Small)).horizontalAdvance(caption) < room.width())
    paintText(canvas.painter, room, caption, TextRole::Small, scene.theme.driver);
  canvas.targets.push_back({.area = {left, y - 6, right - left, 12},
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

  painter.setPen(QPen(scene.theme.lifetime, 1));
  painter.drawLine(QPointF(left, y), QPointF(right, y));
  if (!buffer.adopted) painter.drawLine(QPointF(left, y - 5), QPointF(left, y + 5));
  if (openEnded)
    painter.drawPolyline(QPolygonF({{right - 5, y - 4}, {right, y}, {right - 5, y + 4}}));
  else
    painter.drawLine(QPointF(right, y - 5), QPointF(right, y + 5));
  canvas.targets.push_back({.area = {left - 2, y - 5, right - left + 4, 10},
                            .note = scene.overview.lifetimeText(buffer)});
  if (keptAlive(buffer)) paintKeptAlive(canvas, buffer, y);
}

class BufferLane : public LanePainter {
 public:
  int height(const Overview& overview, std::size_t index) const override {
    const BufferInfo& buffer = overview.buffers[index];
    const auto rows = static_cast<int>(trafficRows(overview, buffer).size());
    return mapsTop(overview, buffer) + kMapHeight + rows * kTrafficPitch + kCountsHeight;
  }

  std::vector<TrackId> tracks(const Overview& overview, std::size_t index) const override {
    std::vector<TrackId> all;
    for (const TrackKind kind :
         {TrackKind::BufferMaps, TrackKind::BufferUses, TrackKind::BufferReferences,
          TrackKind::DriverReferences, TrackKind::BufferMarks})
      all.push_back(trackOf(kind, overview.buffers[index]));
    for (const TrackKind kind : trafficRows(overview, overview.buffers[index]))
      all.push_back(trackOf(kind, overview.buffers[index]));
    return all;
  }

  void paintHeader(Canvas& canvas, std::size_t index, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const Theme& theme = scene.theme;
    QPainter& painter = canvas.painter;
    const BufferInfo& buffer = scene.overview.buffers[index];
    const QString traits = scene.overview.bufferText(buffer);
    const QString site = dotted(
        {scene.overview.places.at(buffer.createdAt), scene.overview.processText(buffer.process)});

    // The id tells apart the buffers of one site, and is what `export --buffer` takes.
    QRectF title = headerLine(area, 0);
    const QString id = QString("#%1").arg(number(buffer.id));
    title.setRight(title.right() - 8 -
                   paintText(painter, title, id, TextRole::Small, theme.muted, Qt::AlignRight));
    const bool shared = isHostShared(buffer);
    if (shared && buffer.zeroCopy.verdict != Verdict::Unknown)
      title.setRight(title.right() - 8 -
                     paintText(painter, title, toQt(verdictLabel(buffer.zeroCopy)), TextRole::Small,
                               theme.text, Qt::AlignRight));
    const auto worst = scene.overview.worstOfBuffer.find(buffer.id);
    if (worst != scene.overview.worstOfBuffer.end()) {
      paintSeverityMark(painter, {title.left() + kSeverityMarkSize / 2, title.center().y()},
                        worst->second, theme);
      title.setLeft(title.left() + kSeverityMarkSize + 6);
    }
    paintText(painter, title, toQt(buffer.name), TextRole::Strong, theme.text);
    paintText(painter, headerLine(area, 1), traits, TextRole::Small, theme.muted);
    QRectF siteLine = headerLine(area, 2).translated(0, -2);
    const std::vector<TrackKind> rows = trafficRows(scene.overview, buffer);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const QRectF line = trafficArea(scene.overview, buffer, area, i).adjusted(0, 0, -8, 0);
      const double used =
          paintText(painter, line, rowName(rows[i]), TextRole::Small, theme.muted, Qt::AlignRight);
      if (line.intersects(siteLine)) siteLine.setRight(line.right() - used - 8);
    }
    paintText(painter, siteLine, site, TextRole::Small, theme.muted);
    paintCountsCaption(canvas, buffer, area);

    QStringList note{toQt(buffer.name), traits, site, scene.overview.lifetimeText(buffer)};
    if (shared) note << toQt(verdictText(buffer.zeroCopy));
    canvas.targets.push_back({.area = area, .note = note.join('\n'), .buffer = buffer.id});
  }

  void paintBody(Canvas& canvas, std::size_t index, const QRectF& area) const override {
    const Overview& overview = canvas.scene.overview;
    const BufferInfo& buffer = overview.buffers[index];
    const std::size_t firstTarget = canvas.targets.size();
    const auto row = [&area](double top, double height) {
      return QRectF(area.left(), top, area.width(), height);
    };
    const QRectF maps = row(area.top() + mapsTop(overview, buffer), kMapHeight);
    const QRectF uses = row(maps.top() + kMapCaptionHeight, kUseHeight);

    paintLifetime(canvas, buffer, uses.center().y() + 0.5);
    paintBars(canvas, trackOf(TrackKind::BufferMaps, buffer), maps, kMapCaptionHeight + 1);
    paintBars(canvas, trackOf(TrackKind::BufferUses, buffer), uses, kUseHeight);
    const std::vector<TrackKind> rows = trafficRows(overview, buffer);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const QRectF line = trafficArea(overview, buffer, area, i);
      if (rows[i] == TrackKind::CameraHolds)
        paintBars(canvas, trackOf(rows[i], buffer), line, line.height());
      else
        paintTraffic(canvas, trackOf(rows[i], buffer), line);
    }
    paintCounts(canvas, buffer, row(area.bottom() - kCountsHeight + 5, kCountsHeight - 12));
    if (overview.worstOfBuffer.contains(buffer.id))
      paintMarks(canvas, trackOf(TrackKind::BufferMarks, buffer), row(area.top(), kMarkRowHeight));
    for (std::size_t i = firstTarget; i < canvas.targets.size(); ++i)
      canvas.targets[i].buffer = buffer.id;
  }

 private:
  static void paintCountsCaption(Canvas& canvas, const BufferInfo& buffer, const QRectF& area) {
    const Scene& scene = canvas.scene;
    const Counts counts = visibleCounts(scene, buffer);
    QRectF line = headerLine(area, 0);
    line.moveBottom(area.bottom() - 2);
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
