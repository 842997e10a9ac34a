#include "app/gui/pages/card_button.h"

#include <QPainter>

#include "views/shared/labels.h"

namespace bufscope {

CardButton::CardButton(Look look, QString title, QString line, QString corner)
    : look_(look), title_(std::move(title)), line_(std::move(line)), corner_(std::move(corner)) {
  setAccessibleName(title_);
  setAccessibleDescription(line_);
  setAttribute(Qt::WA_Hover);
  setCursor(Qt::PointingHandCursor);
  // So that Enter presses it too.
  setAutoDefault(true);
}

QSize CardButton::sizeHint() const { return {360, look_ == Look::Card ? 62 : 44}; }

void CardButton::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(palette());
  const bool card = look_ == Look::Card;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? QPen(theme.accent, 1.5) : card ? QPen(theme.border) : Qt::NoPen);
  painter.setBrush(underMouse() || isDown() ? theme.selected
                   : card                   ? theme.panel
                                            : theme.background);
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.75, 0.75, -0.75, -0.75), 6, 6);

  const double lineHeight = card ? 21 : 17;
  QRectF line(16, height() / 2.0 - lineHeight, width() - 32, lineHeight);
  const double taken =
      paintText(painter, line, corner_, TextRole::Small, theme.muted, Qt::AlignRight);
  paintText(painter, line.adjusted(0, 0, -taken - 12, 0), title_,
            card ? TextRole::Heading : TextRole::Strong, card ? theme.accent : theme.text);
  line.translate(0, lineHeight);
  paintText(painter, line, line_, card ? TextRole::Body : TextRole::Small, theme.muted);
}

}  // namespace bufscope
