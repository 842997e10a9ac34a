#include "views/shared/labels.h"

#include <QPainter>

#include "views/shared/text.h"

namespace bufscope {

QLabel* plainLabel(TextRole role, QPalette::ColorRole colour) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setFont(fontFor(role));
  label->setForegroundRole(colour);
  return label;
}

QLabel* paragraphLabel(TextRole role, QPalette::ColorRole colour) {
  QLabel* label = plainLabel(role, colour);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  // Or one long word from a capture would set the width of the window.
  label->setMinimumWidth(1);
  return label;
}

double paintText(QPainter& painter, const QRectF& area, const QString& text, TextRole role,
                 const QColor& colour, Qt::Alignment alignment) {
  painter.setFont(fontFor(role));
  painter.setPen(colour);
  const QFontMetricsF metrics(painter.font());
  const QString shown = metrics.elidedText(text, Qt::ElideRight, area.width());
  painter.drawText(area, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine,
                   shown);
  return metrics.horizontalAdvance(shown);
}

void paintSeverityMark(QPainter& painter, QPointF centre, Severity severity, const Theme& theme) {
  const QColor& colour = theme.ink(severity).line;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(centre);
  painter.setPen(QPen(colour, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  if (severity == Severity::Note) {
    painter.setBrush(theme.background);
    painter.drawEllipse(QPointF(), 4.5, 4.5);
  } else {
    const bool error = severity == Severity::Error;
    painter.setBrush(colour);
    painter.drawPolygon(error ? QPolygonF({{0, -5.5}, {6, 5}, {-6, 5}})
                              : QPolygonF({{0, -6}, {6, 0}, {0, 6}, {-6, 0}}));
    painter.translate(0, error ? 0.8 : 0);
    painter.setPen(QPen(theme.background, 1.6, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(QPointF(0, -2.8), QPointF(0, 0.2));
    painter.drawPoint(QPointF(0, 2.8));
  }
  painter.restore();
}

LineLabel::LineLabel(TextRole role, QPalette::ColorRole colour) : role_(role) {
  setTextFormat(Qt::PlainText);
  setFont(fontFor(role));
  setForegroundRole(colour);
}

void LineLabel::setLine(const QString& line, std::optional<Severity> severity) {
  severity_ = severity;
  setText(line);
  setToolTip(plainTooltip(line));
  setVisible(!line.isEmpty());
  update();
}

int LineLabel::markWidth() const { return severity_ ? static_cast<int>(kSeverityMarkSize) + 8 : 0; }

QSize LineLabel::sizeHint() const {
  const QFontMetrics metrics(fontFor(role_));
  return QSize(markWidth() + metrics.horizontalAdvance(text()) + 2, metrics.height() + 2)
      .grownBy(contentsMargins());
}

QSize LineLabel::minimumSizeHint() const { return sizeHint().boundedTo({120, QWIDGETSIZE_MAX}); }

void LineLabel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Theme& theme = themeOf(palette());
  if (severity_)
    paintSeverityMark(painter, {contentsRect().left() + kSeverityMarkSize / 2, height() / 2.0},
                      *severity_, theme);
  paintText(painter, contentsRect().adjusted(markWidth(), 0, 0, 0), text(), role_,
            severity_ ? theme.ink(*severity_).text : palette().color(foregroundRole()));
}

}  // namespace bufscope
