#include "views/details/stop_button.h"

#include <QKeyEvent>
#include <QPainter>
#include <QTextLayout>
#include <algorithm>
#include <cmath>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr double kRowPadding = 4;
constexpr double kRowInset = 6;
constexpr double kRowLine = 17;
constexpr double kArrowWidth = 12;
constexpr qsizetype kLongestRowText = 200;

QColor dotColour(const Stop& stop, const Theme& theme) {
  switch (stop.tone) {
    case Tone::Map:
      return theme.mapWrite.line;
    case Tone::Kernel:
      return theme.kernelColour(stop.kernelOrder);
    case Tone::Transfer:
      return theme.transferRead.line;
    case Tone::Driver:
      return theme.driver;
    default:
      return theme.lifetime;
  }
}

bool isFrameRow(const Stop& stop) { return stop.tone == Tone::None && !stop.link; }

}  // namespace

StopButton::StopButton() {
  setCheckable(true);
  setFocusPolicy(Qt::TabFocus);
  setAttribute(Qt::WA_Hover);
  QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  policy.setHeightForWidth(true);
  setSizePolicy(policy);
}

void StopButton::setStop(const Stop& stop) {
  stop_ = stop;
  place_ = stop.frame ? toQt(placeText(*stop.frame)) : QString();
  const bool leadsOn = stop.link || stop.time || stop.frame || stop.folded;
  setCursor(leadsOn ? Qt::PointingHandCursor : Qt::ArrowCursor);
  setAccessibleName(dotted({stop.text, stop.note, place_}));
  setToolTip(plainTooltip(stop.text + '\n' +
                          dotted({place_, stop.time ? momentText(*stop.time) : stop.note})));
  updateGeometry();
  update();
}

QRectF StopButton::layOutText(QTextLayout& layout, int width) const {
  const Theme& theme = themeOf(palette());
  const bool small = isFrameRow(stop_) || stop_.library;
  const QFont font = fontFor(small ? stop_.primary ? TextRole::SmallStrong : TextRole::Small
                             : stop_.primary && stop_.severity ? TextRole::Strong
                                                               : TextRole::Body);
  const double left = kRowInset + (stop_.tone == Tone::None && !stop_.folded ? 0 : 20);
  const double right = width - kRowInset - (stop_.link ? kArrowWidth : 0);
  const double room = std::max(right - left, 40.0);
  const double placeWidth =
      place_.isEmpty()
          ? 0
          : std::min(QFontMetricsF(fontFor(TextRole::Small)).horizontalAdvance(place_) + 2,
                     room * 0.6);
  const double taken = placeWidth > 0 ? placeWidth + 10 : 0;

  QString text =
      stop_.text.left(kLongestRowText) + (stop_.text.size() > kLongestRowText ? "…" : "");
  // A function's name ends with what tells most.
  if (isFrameRow(stop_))
    text = QFontMetricsF(font).elidedText(stop_.text, Qt::ElideMiddle, room - taken - 1);
  QTextCharFormat quiet;
  quiet.setFont(fontFor(TextRole::Small));
  quiet.setForeground(theme.muted);
  const QString note =
      stop_.note.isEmpty() ? "" : "  " + QString(stop_.note).replace(' ', QChar::Nbsp);
  layout.setText(text + note);
  layout.setFont(font);
  layout.setFormats({{static_cast<int>(text.size()), static_cast<int>(note.size()), quiet}});
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  layout.setTextOption(option);

  double top = kRowPadding - kRowLine;
  double used = 0;
  layout.beginLayout();
  for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
    line.setLineWidth(room);
    top += kRowLine;
    line.setPosition({left, top + std::round((kRowLine - line.height()) / 2)});
    used = line.naturalTextWidth();
  }
  layout.endLayout();
  if (used + taken > room && taken > 0) top += kRowLine;
  return {right - placeWidth, top, placeWidth, kRowLine};
}

int StopButton::heightForWidth(int width) const {
  QTextLayout layout;
  return static_cast<int>(layOutText(layout, width).bottom() + kRowPadding -
                          (isFrameRow(stop_) ? 2 : 0));
}

QSize StopButton::sizeHint() const { return {200, static_cast<int>(kRowLine + kRowPadding)}; }

void StopButton::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
    click();
  else if (event->key() == Qt::Key_Down || event->key() == Qt::Key_Up)
    focusNextPrevChild(event->key() == Qt::Key_Down);
  else
    QAbstractButton::keyPressEvent(event);
}

void StopButton::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(palette());
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? QPen(theme.accent) : QPen(Qt::NoPen));
  painter.setBrush(isChecked()    ? QBrush(theme.selected)
                   : underMouse() ? QBrush(translucent(theme.selected, 130))
                                  : QBrush());
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);

  const QPointF dot(kRowInset + 6, kRowPadding + kRowLine / 2);
  const auto paintArrow = [&](QPointF tip) {
    painter.setPen(QPen(theme.muted, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({tip + QPointF(-3.5, -3.5), tip, tip + QPointF(-3.5, 3.5)}));
  };
  if (stop_.severity) {
    paintSeverityMark(painter, dot, *stop_.severity, theme);
  } else if (stop_.folded) {
    paintArrow(dot + QPointF(1, 0));
  } else if (stop_.tone != Tone::None) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(dotColour(stop_, theme));
    painter.drawEllipse(dot, 4.5, 4.5);
  }

  QTextLayout layout;
  const QRectF place = layOutText(layout, width());
  if (stop_.link || !stop_.manualPage.isEmpty())
    paintArrow({width() - kRowInset, place.center().y()});
  painter.setPen(stop_.library                ? theme.muted
                 : stop_.manualPage.isEmpty() ? theme.text
                                              : theme.accent);
  layout.draw(&painter, {});
  const bool hasFile = stop_.frame && !stop_.frame->file.empty();
  // The line's number must not be what is cut.
  paintText(
      painter, place,
      QFontMetricsF(fontFor(TextRole::Small)).elidedText(place_, Qt::ElideMiddle, place.width()),
      TextRole::Small, hasFile && !stop_.link ? theme.accent : theme.muted, Qt::AlignRight);
}

}  // namespace bufscope
