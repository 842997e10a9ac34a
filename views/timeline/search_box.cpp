#include "views/timeline/search_box.h"

#include <QKeyEvent>
#include <QShortcut>

#include "views/timeline/timeline_view.h"

namespace bufscope {

SearchBox::SearchBox(Document& document, TimelineView& timeline) : timeline_(timeline) {
  setAccessibleName("Filter and search");
  setPlaceholderText("Filter buffers, kernels, files   /");
  setClearButtonEnabled(true);
  setText(document.filter());

  const auto takeFocus = [this] {
    setFocus(Qt::ShortcutFocusReason);
    selectAll();
  };
  connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, this, takeFocus);
  connect(this, &QLineEdit::textChanged, &document, &Document::setFilter);
  connect(&document, &Document::filterChanged, this, [this, &document] {
    if (text().trimmed() != document.filter()) setText(document.filter());
  });
}

QSize SearchBox::sizeHint() const { return {260, QLineEdit::sizeHint().height()}; }

void SearchBox::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Escape) return QLineEdit::keyPressEvent(event);
  clear();
  timeline_.setFocus();
}

}  // namespace bufscope
