#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/lane_painter.h"

namespace bufscope {
namespace {

class QueueLane : public LanePainter {
 public:
  int height(const Overview& /*overview*/, std::size_t /*index*/) const override { return 34; }

  std::vector<TrackId> tracks(const Overview& overview, std::size_t index) const override {
    return {{TrackKind::QueueCommands, number(overview.queues[index].id)}};
  }

  void paintHeader(Canvas& canvas, std::size_t index, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const QueueInfo& queue = scene.overview.queues[index];
    const QString name = QString("Queue %1").arg(number(queue.id));
    const QString traits = dotted({queue.outOfOrder ? "out of order" : "in order",
                                   scene.overview.processText(queue.process)});
    const QRectF line = headerLine(area, 0);
    const double used = paintText(canvas.painter, line, name, TextRole::Strong, scene.theme.text);
    paintText(canvas.painter, line.adjusted(used + 8, 1, 0, 1), traits, TextRole::Small,
              scene.theme.muted);

    const DeviceInfo* device = scene.overview.device(queue.device);
    QString note = dotted({name, traits, scene.overview.places.at(queue.createdAt)});
    if (device) note += '\n' + dotted({toQt(device->name), toQt(device->platform)});
    canvas.targets.push_back({.area = area, .note = note});
  }

  void paintBody(Canvas& canvas, std::size_t index, const QRectF& area) const override {
    const QRectF row = area.adjusted(0, 7, 0, -7);
    paintBars(canvas, tracks(canvas.scene.overview, index).front(), row, row.height());
  }
};

}  // namespace

const LanePainter& queueLanePainter() {
  static const QueueLane kPainter;
  return kPainter;
}

}  // namespace bufscope
