#include "views/summary/count_button.h"

#include <QPainter>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr int kCountPadding = 8;
constexpr int kCountTextLeft = kCountPadding + static_cast<int>(kSeverityMarkSize) + 7;

}  // namespace

CountButton::CountButton(Severity severity) : severity_(severity) {
  setToolTip("Show the first " + toQt(nameOf(severity)));
  setAccessibleDescription(toolTip());
  setAttribute(Qt::WA_Hover);
  setCursor(Qt::PointingHandCursor);
  // A click leaves the keys with the timeline.
  setFocusPolicy(Qt::TabFocus);
  // So that Enter presses it too.
  setAutoDefault(true);
}

void CountButton::setCount(const QString& count) {
  setText(count);
  setAccessibleName(count.isEmpty() ? toolTip() : count);
  setVisible(!count.isEmpty());
}

QSize CountButton::sizeHint() const {
  const QFontMetrics metrics(fontFor(TextRole::Strong));
  return {kCountTextLeft + metrics.horizontalAdvance(text()) + kCountPadding + 2, 26};
}

void CountButton::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(palette());
  const Ink& ink = theme.ink(severity_);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  if (hasFocus() || underMouse()) {
    painter.setPen(hasFocus() ? QPen(theme.accent) : Qt::NoPen);
    painter.setBrush(ink.fill);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
  }
  paintSeverityMark(painter, {kCountPadding + kSeverityMarkSize / 2, height() / 2.0}, severity_,
                    theme);
  paintText(painter, rect().adjusted(kCountTextLeft, 0, 0, 0), text(), TextRole::Strong, ink.text);
}

}  // namespace bufscope
