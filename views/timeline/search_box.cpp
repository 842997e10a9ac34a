#include "views/timeline/search_box.h"

#include <QKeyEvent>
#include <QShortcut>

#include <QToolTip>
#include "views/shared/text.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {

SearchBox::SearchBox(Document& document, TimelineView& timeline) : timeline_(timeline) {
  setAccessibleName("Filter and search");
  setPlaceholderText("Filter buffers, kernels, files   /");
  setToolTip("Typing filters lanes and tables. Enter and Shift+Enter go from hit to hit.");
  setClearButtonEnabled(true);
  setText(document.filter());

  const auto takeFocus = [this] {
    setFocus(Qt::ShortcutFocusReason);
    selectAll();
  };
  connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, this, takeFocus);
  connect(&timeline, &TimelineView::searchRequested, this, takeFocus);
  connect(&timeline, &TimelineView::searched, this, [this](bool found) {
    const QString miss =
        "No buffer, kernel, call, file or finding holds “" + text().trimmed() + "”.";
    setAccessibleDescription(found ? QString() : miss);
    if (!found) QToolTip::showText(mapToGlobal(rect().bottomLeft()), plainTooltip(miss), this);
  });
  connect(this, &QLineEdit::textChanged, &document, &Document::setFilter);
  connect(&document, &Document::filterChanged, this, [this, &document] {
    if (text().trimmed() != document.filter()) setText(document.filter());
  });
}

QSize SearchBox::sizeHint() const { return {260, QLineEdit::sizeHint().height()}; }

void SearchBox::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    timeline_.stepToHit(event->modifiers().testFlag(Qt::ShiftModifier) ? Direction::Back
                                                                       : Direction::Forward);
  } else if (key == Qt::Key_Escape || key == Qt::Key_Down) {
    if (key == Qt::Key_Escape) clear();
    timeline_.setFocus();
  } else {
    QLineEdit::keyPressEvent(event);
  }
}

}  // namespace bufscope
