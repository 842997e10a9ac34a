#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/lane_header.h"
#include "views/timeline/lane_painter.h"

namespace bufscope {
namespace {

class QueueLane : public LanePainter {
 public:
  QString name(const Overview& overview, const Lane& lane) const override {
    const QueueInfo& queue = overview.queues[lane.id.index];
    return hasTellingName(queue) ? toQt(queue.name) : overview.queueTitle(queue.id);
  }

  int height(const Overview& /*overview*/, const Lane& /*lane*/) const override {
    return kLineLaneHeight;
  }

  std::vector<TrackId> tracks(const Overview& overview, const Lane& lane) const override {
    return {{TrackKind::QueueCommands, number(overview.queues[lane.id.index].id)}};
  }

  void paintHeader(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const QueueInfo& queue = scene.overview.queues[lane.id.index];
    const QString title = name(scene.overview, lane);
    const QString traits =
        dotted({hasTellingName(queue) ? QString("queue %1").arg(number(queue.id)) : "",
                queue.outOfOrder ? "out of order" : "in order",
                scene.overview.processText(queue.process)});
    const DeviceInfo* device = scene.overview.device(queue.device);
    QString note = dotted({title, traits, scene.overview.places.at(queue.createdAt)});
    if (device) note += '\n' + dotted({toQt(device->name), toQt(device->platform)});
    paintText(canvas.painter, paintLaneTitle(canvas, lane, area, {title, note}), traits,
              TextRole::Small, scene.theme.muted);
  }

  void paintBody(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const QRectF row = area.adjusted(0, 4, 0, -5);
    paintBars(canvas, tracks(canvas.scene.overview, lane).front(), row, row.height());
  }
};

}  // namespace

const LanePainter& queueLanePainter() {
  static const QueueLane kPainter;
  return kPainter;
}

}  // namespace bufscope
