#include "views/timeline/frames_row.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/timeline/bars.h"
#include "views/timeline/crisp.h"

namespace bufscope {
namespace {

constexpr TrackId kFramesTrack{TrackKind::Frames};

}  // namespace

void paintFramesHeader(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  const FrameSummary source = scene.overview.frames.value_or(FrameSummary());
  const QRectF header = TimelineAreas::headerOf(scene.areas.frames);
  QRectF line = header.adjusted(12, 0, -8, -1);
  line.setLeft(line.left() + 8 +
               paintText(canvas.painter, line, "Frames", TextRole::SmallStrong, scene.theme.text));
  paintText(canvas.painter, line,
            source.fromMarks ? "marked by the program" : "inferred from a repeating wait",
            TextRole::Small, scene.theme.muted);
  canvas.targets.push_back(
      {.area = header,
       .note = source.fromMarks
                   ? "From one BUFSCOPE_FRAME() to the next"
                   : "Each is assumed to end when " + toQt(source.function) +
                         " returns.\nPut BUFSCOPE_FRAME() in the loop to mark them yourself."});
}

void paintFrames(Canvas& canvas) {
  const QRectF row = TimelineAreas::bodyOf(canvas.scene.areas.frames).adjusted(0, 2, 0, -3);
  paintBars(canvas, kFramesTrack, row, row.height());
}

void paintFrameEdges(Canvas& canvas) {
  constexpr double kLeastPitch = 40;
  const Scene& scene = canvas.scene;
  const QRectF& lanes = scene.areas.lanes;
  if (const auto& selected = scene.selection.span; selected && selected->kind == SpanKind::Frame)
    for (const Time edge : {selected->start, selected->end})
      fillCrisp(canvas.painter, {std::round(scene.scale.x(edge)), lanes.top(), 1, lanes.height()},
                scene.theme.accent);
  canvas.painter.setPen(QPen(translucent(scene.theme.lifetime, 150), 1, Qt::DotLine));
  for (const Span& frame : scene.data.spans(kFramesTrack)) {
    if (frame.count > 1 || frame.end - frame.start < scene.scale.timeFor(kLeastPitch)) continue;
    const double x = std::round(scene.scale.x(frame.start)) + 0.5;
    canvas.painter.drawLine(QPointF(x, lanes.top()), QPointF(x, lanes.bottom()));
  }
}

}  // namespace bufscope
