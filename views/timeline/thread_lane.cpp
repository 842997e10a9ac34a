#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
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
  int height(const Overview& overview, std::size_t index) const override {
    if (hasMarks(overview, index)) return kMarkRowHeight + kBarHeight + 8;
    return overview.processes.size() > 1 ? 48 : 34;
  }

  std::vector<TrackId> tracks(const Overview& overview, std::size_t index) const override {
    const std::uint32_t owner = number(overview.threads[index].id);
    return {{TrackKind::ThreadCalls, owner}, {TrackKind::ThreadMarks, owner}};
  }

  void paintHeader(Canvas& canvas, std::size_t index, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const ThreadInfo& thread = scene.overview.threads[index];
    const QString name = toQt(thread.name);
    const QString process = scene.overview.processText(thread.process);
    const QRectF title = headerLine(area, 0);
    const double used = paintText(canvas.painter, title, name, TextRole::Strong, scene.theme.text);
    // The last call may be too short to carry a caption of its own.
    paintText(canvas.painter, title.adjusted(used + 8, 1, 0, 1),
              lastCallText(scene.overview, thread.id), TextRole::SmallStrong,
              scene.theme.warning.text);
    if (!process.isEmpty())
      paintText(canvas.painter, headerLine(area, 1), process, TextRole::Small, scene.theme.muted);
    canvas.targets.push_back(
        {.area = area, .note = dotted({name, QString("thread %1").arg(thread.tid), process})});
  }

  void paintBody(Canvas& canvas, std::size_t index, const QRectF& area) const override {
    const Overview& overview = canvas.scene.overview;
    const ThreadId id = overview.threads[index].id;
    const std::size_t firstTarget = canvas.targets.size();
    const double top = area.top() + (hasMarks(overview, index) ? kMarkRowHeight + 1
                                                               : (area.height() - kBarHeight) / 2);
    paintBars(canvas, {TrackKind::ThreadCalls, number(id)},
              {area.left(), top, area.width(), kBarHeight}, kBarHeight);
    if (hasMarks(overview, index)) {
      paintMarks(canvas, {TrackKind::ThreadMarks, number(id)},
                 {area.left(), area.top(), area.width(), kMarkRowHeight});
    }
    for (std::size_t i = firstTarget; i < canvas.targets.size(); ++i) canvas.targets[i].thread = id;
  }

 private:
  static constexpr int kBarHeight = 20;

  static bool hasMarks(const Overview& overview, std::size_t index) {
    return overview.worstOfThread.contains(overview.threads[index].id);
  }
};

}  // namespace

const LanePainter& threadLanePainter() {
  static const ThreadLane kPainter;
  return kPainter;
}

}  // namespace bufscope
