#include <QPainter>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/crisp.h"
#include "views/timeline/lane_header.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/levels.h"

namespace bufscope {
namespace {

constexpr TrackId kTrack{TrackKind::LiveEvents};

class EventsLane : public LanePainter {
 public:
  QString name(const Overview& /*overview*/, const Lane& /*lane*/) const override {
    return "Live events";
  }

  int height(const Overview& /*overview*/, const Lane& /*lane*/) const override { return 46; }

  std::vector<TrackId> tracks(const Overview& /*overview*/, const Lane& /*lane*/) const override {
    return {kTrack};
  }

  void paintHeader(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const std::vector<Plateau> plateaus = visiblePlateaus(scene, kTrack, kOpenEnd);
    const std::int64_t highest = highestOf(plateaus);
    QString trend = highest == 0 ? "none in view" : trendText(plateaus) + " in view";
    if (highest > 0 && highest > plateaus.back().level->value)
      trend = "at most " + toQt(countText(static_cast<std::uint64_t>(highest))) + " in view";
    paintLaneTitle(
        canvas, lane, area,
        {name(scene.overview, lane), "The cl_event objects that the program has not released"});
    paintText(canvas.painter, headerLine(lane, area, 1), trend, TextRole::Small, scene.theme.muted);
  }

  void paintBody(Canvas& canvas, const Lane& /*lane*/, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const std::vector<Plateau> plateaus = visiblePlateaus(scene, kTrack, kOpenEnd);
    if (plateaus.empty()) return;
    // One event must not look like a pile.
    constexpr std::int64_t kLowestCeiling = 4;
    const LevelPlot plot{area.adjusted(0, 7, 0, -7), std::max(highestOf(plateaus), kLowestCeiling)};
    const QPolygonF line = plot.stepLine(scene.scale, plateaus);
    QPolygonF filled = line;
    filled << QPointF(line.last().x(), plot.y(0)) << QPointF(line.first().x(), plot.y(0));

    QPainter& painter = canvas.painter;
    painter.setPen(Qt::NoPen);
    painter.setBrush(translucent(scene.theme.references, 40));
    painter.drawPolygon(filled);
    drawCrisp(painter, line, scene.theme.references);
    plot.addTargets(canvas, kTrack, plateaus);
  }
};

}  // namespace

const LanePainter& eventsLanePainter() {
  static const EventsLane kPainter;
  return kPainter;
}

}  // namespace bufscope
