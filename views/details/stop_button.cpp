#include "views/details/stop_button.h"

#include <QPainter>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {

StopButton::StopButton(Stop stop, std::optional<Severity> severity)
    : stop_(std::move(stop)),
      severity_(severity),
      place_(stop_.frame ? toQt(placeText(*stop_.frame)) : QString()) {
  setCheckable(true);
  setCursor(Qt::PointingHandCursor);
  setFocusPolicy(Qt::TabFocus);
  setAccessibleName(dotted({stop_.text, place_}));
  setToolTip(plainTooltip(accessibleName()));
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QSize StopButton::sizeHint() const { return {200, stop_.time ? 40 : 22}; }

void StopButton::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(palette());
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? QPen(theme.accent) : QPen(Qt::NoPen));
  painter.setBrush(isChecked() ? QBrush(theme.selected) : QBrush());
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);

  if (!stop_.time) {
    QRectF line = rect().adjusted(6, 0, -6, 0);
    const bool hasSource = !stop_.excerpt.lines.empty();
    const double used =
        paintText(painter, line.adjusted(line.width() * 0.4, 0, 0, 0), place_, TextRole::Code,
                  hasSource ? theme.accent : theme.muted, Qt::AlignRight);
    line.setRight(line.right() - used - 10);
    paintText(painter, line, stop_.text, stop_.primary ? TextRole::SmallStrong : TextRole::Small,
              hasSource ? theme.text : theme.muted);
    return;
  }

  const QPointF dot(12, 12.5);
  if (stop_.primary && severity_) {
    paintSeverityMark(painter, dot, *severity_, theme);
  } else {
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme.lifetime);
    painter.drawEllipse(dot, 4, 4);
  }
  const QRectF first(26, 3, width() - 32, 19);
  QRectF second = first.translated(0, 16);
  paintText(painter, first, stop_.text, stop_.primary ? TextRole::Strong : TextRole::Body,
            theme.text);
  second.setRight(second.right() - 10 -
                  paintText(painter, second, momentText(*stop_.time), TextRole::Small, theme.muted,
                            Qt::AlignRight));
  paintText(painter, second, place_, TextRole::Small, theme.accent);
}

}  // namespace bufscope
