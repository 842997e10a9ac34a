#include "views/source/link_button.h"

#include <QAction>
#include <QKeyEvent>
#include <QPainter>

#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {

LinkButton::LinkButton(const QString& caption) {
  setText(caption);
  setCursor(Qt::PointingHandCursor);
  setFocusPolicy(Qt::TabFocus);
  setAttribute(Qt::WA_Hover);
  setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
}

LinkButton::LinkButton(const QString& caption, QAction* action) : LinkButton(caption) {
  bindButton(this, action);
}

QSize LinkButton::sizeHint() const {
  return {QFontMetrics(fontFor(TextRole::SmallStrong)).horizontalAdvance(text()) + 8, 20};
}

void LinkButton::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
    click();
  else
    QAbstractButton::keyPressEvent(event);
}

void LinkButton::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(palette());
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(hasFocus() ? QPen(theme.accent) : QPen(Qt::NoPen));
  painter.setBrush(underMouse() && isEnabled() ? QBrush(theme.selected) : QBrush());
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
  paintText(painter, rect().adjusted(2, 0, -2, 0), text(), TextRole::SmallStrong,
            isEnabled() ? theme.accent : theme.lifetime, Qt::AlignHCenter);
}

void bindButton(QAbstractButton* button, QAction* action) {
  const auto follow = [button, action] {
    const QString key = action->shortcut().toString(QKeySequence::NativeText);
    button->setEnabled(action->isEnabled());
    button->setAccessibleName(action->iconText());
    button->setToolTip(plainTooltip(dotted({action->iconText(), key})));
  };
  QObject::connect(action, &QAction::changed, button, follow);
  QObject::connect(button, &QAbstractButton::clicked, action, &QAction::trigger);
  follow();
}

}  // namespace bufscope
