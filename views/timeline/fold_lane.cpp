#include <QPainter>
#include <cmath>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/crisp.h"
#include "views/timeline/lane_header.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/marks.h"

namespace bufscope {
namespace {

constexpr int kStretchHeight = 16;

std::string_view nounOf(LaneKind fold) {
  if (fold == LaneKind::BufferFold) return "buffer";
  return fold == LaneKind::ThreadFold ? "call" : "command";
}

void paintStretch(Canvas& canvas, const Lane& lane, const Stretch& stretch, const QRectF& row) {
  const Scene& scene = canvas.scene;
  const Span span{.start = stretch.start,
                  .end = stretch.end,
                  .kind = SpanKind::OtherCommand,
                  .estimated = stretch.estimated};
  const QRectF bar = barOf(scene, span, row);
  paintBar(canvas.painter, bar, span, scene);

  const BufferInfo* only = stretch.count == 1 ? scene.overview.buffer(stretch.buffer) : nullptr;
  Target target{.area = bar.adjusted(-1, 0, 1, 0)};
  if (only) {
    target.buffer = only->id;
    target.note = QStringList{toQt(only->name), scene.overview.bufferText(*only),
                              scene.overview.lifetimeText(*only)}
                      .join('\n');
  } else {
    target.note = toQt(counted(stretch.count, nounOf(lane.id.kind))) + " from " +
                  momentText(stretch.start) + "\nDouble-click to open the row and see each.";
  }
  canvas.targets.push_back(target);
}

/// Drawn last, so that no tick strikes it through.
void paintStretchCaption(Canvas& canvas, const Lane& lane, const Stretch& stretch,
                         const QRectF& row) {
  const Scene& scene = canvas.scene;
  const Span span{.kind = SpanKind::OtherCommand, .estimated = stretch.estimated};
  const double left = std::max(std::round(scene.scale.x(stretch.start)), row.left()) + 5;
  const double room = std::min(scene.scale.x(stretch.end), row.right() - 8) - left - 4;
  if (room < 16) return;
  const BufferInfo* only = stretch.count == 1 ? scene.overview.buffer(stretch.buffer) : nullptr;
  const QString text = only ? idText(only->id) : toQt(counted(stretch.count, nounOf(lane.id.kind)));
  const double width = QFontMetricsF(fontFor(TextRole::Small)).horizontalAdvance(text) + 1;
  if (width > room) return;
  const Ink ink = shownInk(span, scene);
  canvas.painter.fillRect(QRectF(left - 2, row.top() + 1, width + 4, row.height() - 2), ink.fill);
  paintText(canvas.painter, {left, row.top(), width, row.height()}, text, TextRole::Small,
            ink.text);
}

class FoldLane : public LanePainter {
 public:
  QString name(const Overview& overview, const Lane& lane) const override {
    return foldName(overview, lane) + countOf(lane);
  }

  int height(const Overview& overview, const Lane& lane) const override {
    const bool marked = lane.id.kind == LaneKind::ThreadFold &&
                        std::ranges::any_of(*lane.members, [&](std::size_t i) {
                          return overview.worstOfThread.contains(overview.threads[i].id);
                        });
    return lane.id.kind == LaneKind::BufferFold || marked ? kMarkRowHeight + kStretchHeight + 6
                                                          : kLineLaneHeight;
  }

  std::vector<TrackId> tracks(const Overview& /*overview*/, const Lane& /*lane*/) const override {
    return {};
  }

  double axis(const Overview& /*overview*/, const Lane& lane) const override {
    return lane.height - 6.5 - kStretchHeight / 2.0;
  }

  void paintHeader(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const FoldData& fold = canvas.scene.data.fold(lane.id);
    // The count must outlast a long name.
    const QFontMetricsF metrics(fontFor(TextRole::Strong));
    const double room = headerLine(lane, area, 0).width() - (fold.worst ? 52 : 33) -
                        metrics.horizontalAdvance(countOf(lane));
    paintLaneTitle(canvas, lane, area,
                   {.name = withEndKept(fold.name, TextRole::Strong, room) + countOf(lane),
                    .note = dotted({fold.name + countOf(lane), fold.traits}),
                    .worst = fold.worst});
    const QRectF line = headerLine(lane, area, 1);
    paintText(canvas.painter, line, withEndKept(fold.traits, TextRole::Small, line.width()),
              TextRole::Small, canvas.scene.theme.muted);
  }

  void paintBody(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    const FoldData& fold = scene.data.fold(lane.id);
    const QRectF row(area.left(), area.bottom() - kStretchHeight - 6, area.width(), kStretchHeight);
    std::vector<Stretch> inView = fold.stretches;
    std::erase_if(inView, [&scene](const Stretch& stretch) {
      return stretch.end < scene.scale.range.from || stretch.start > scene.scale.range.to;
    });
    for (const Stretch& stretch : inView) paintStretch(canvas, lane, stretch, row);
    for (const Time created : fold.creations) {
      fillCrisp(canvas.painter, {std::round(scene.scale.x(created)), row.bottom() - 6, 1, 5},
                scene.theme.call.line);
    }
    for (const Stretch& stretch : inView) paintStretchCaption(canvas, lane, stretch, row);
    paintMarks(canvas, {TrackKind::FindingMarks}, fold.marks,
               {area.left(), area.top(), area.width(), kMarkRowHeight},
               {.annotated = true, .holdsSelection = !lane.open && lane.id == scene.currentLane});
  }

 private:
  static QString countOf(const Lane& lane) { return " × " + toQt(countText(lane.members->size())); }
};

class NoBuffersLane : public LanePainter {
 public:
  QString name(const Overview& /*overview*/, const Lane& /*lane*/) const override {
    return "No buffers";
  }

  int height(const Overview& /*overview*/, const Lane& /*lane*/) const override { return 48; }

  std::vector<TrackId> tracks(const Overview& /*overview*/, const Lane& /*lane*/) const override {
    return {};
  }

  void paintHeader(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    paintText(canvas.painter, headerLine(lane, area, 0), name(canvas.scene.overview, lane),
              TextRole::Strong, canvas.scene.theme.muted);
  }

  void paintBody(Canvas& canvas, const Lane& lane, const QRectF& area) const override {
    const Scene& scene = canvas.scene;
    QString what = "No buffer's name, file or kernel holds “" + scene.filter + "”.";
    QString advice = "Enter goes to the calls and findings that do. Esc clears the filter.";
    if (scene.overview.buffers.empty()) {
      const bool finished = scene.overview.summary.finished;
      what = finished ? "The program created no buffers." : "The program has no buffers yet.";
      advice = finished ? "If it should have, look for a failed call, or read its output."
                        : "Each gets a lane here as it is created.";
    }
    canvas.painter.fillRect(area.adjusted(0, 0, 0, -1), scene.theme.background);
    paintText(canvas.painter, headerLine(lane, area, 0), what, TextRole::Body, scene.theme.text);
    paintText(canvas.painter, headerLine(lane, area, 1), advice, TextRole::Small,
              scene.theme.muted);
    canvas.targets.push_back({.area = area, .note = what + '\n' + advice});
  }
};

}  // namespace

const LanePainter& foldLanePainter() {
  static const FoldLane kPainter;
  return kPainter;
}

const LanePainter& noBuffersLanePainter() {
  static const NoBuffersLane kPainter;
  return kPainter;
}

}  // namespace bufscope
