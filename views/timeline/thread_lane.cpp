#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/lane_header.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/marks.h"

namespace bufscope {
namespace {

QString lastCallText(const Overview& overview, ThreadId thread) {
  if (!overview.summary.finished) return {};
  for (const UnfinishedCall& call : overview.unfinishedCalls)
    if (call.thread == thread) return "in " + toQt(call.function);
  return {};
}

class ThreadLane : public LanePainter {
 public:
  QString name(const Overview& overview, const Lane& lane) const override {
    return toQt(overview.threads[lane.id.index].name);
  }

  double axis(const Overview& overview, const Lane& lane) const override {
    return hasMarks(overview, lane) ? kMarkRowHeight + 1 + kBarHeight / 2.0
                                    : (lane.height - 1) / 2.0;
  }

  int height(const Overview& overview, const Lane& lane) const override {
    if (hasMarks(overview, lane)) return kMarkRowHeight + kBarHeight + 6;
    return overview.processes.size() > 1 ? 45 : kLineLaneHeight;
  }

  std::vector<TrackId> tracks(const Overview& overview, const Lane& lane) const override {
    const std::uint32_t owner = number(overview.threads[lane.id.index].id);
    return {{TrackKind::ThreadCalls, owner}, {TrackKind::ThreadMarks, owner}};
  }

  void paintHeader(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const ThreadInfo& thread = scene.overview.threads[lane.id.index];
    const QString title = toQt(thread.name);
    const QString process = scene.overview.processText(thread.process);
    const QRectF rest =
        paintLaneTitle(canvas, lane, area,
                       {title, dotted({title, QString("thread %1").arg(thread.tid), process})});
    // The last call may be too short to carry a caption of its own.
    paintText(canvas.painter, rest, lastCallText(scene.overview, thread.id), TextRole::SmallStrong,
              scene.theme.warning.text);
    if (!process.isEmpty())
      paintText(canvas.painter, headerLine(lane, area, 1), process, TextRole::Small,
                scene.theme.muted);
  }

  void paintBody(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const Overview& overview = canvas.scene.overview;
    const ThreadId id = overview.threads[lane.id.index].id;
    const double top = area.top() + axis(overview, lane) - kBarHeight / 2.0;
    paintBars(canvas, {TrackKind::ThreadCalls, number(id)},
              {area.left(), top, area.width(), kBarHeight}, kBarHeight);
    const TrackId marks{TrackKind::ThreadMarks, number(id)};
    paintMarks(canvas, marks, canvas.scene.data.spans(marks),
               {area.left(), area.top(), area.width(), kMarkRowHeight},
               {.annotated = hasMarks(overview, lane),
                .holdsSelection = lane.id == canvas.scene.currentLane});
  }

 private:
  static constexpr int kBarHeight = 20;

  static bool hasMarks(const Overview& overview, const Lane& lane) {
    return overview.worstOfThread.contains(overview.threads[lane.id.index].id);
  }
};

}  // namespace

const LanePainter& threadLanePainter() {
  static const ThreadLane kPainter;
  return kPainter;
}

}  // namespace bufscope
