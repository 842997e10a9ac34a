#pragma once

#include <QLineEdit>

namespace bufscope {

class Document;
class TimelineView;

/// Typing sets the document's filter. Enter and Shift+Enter go from hit to hit, and Esc clears.
/// Ctrl+F focuses it from anywhere in its window.
class SearchBox : public QLineEdit {
  Q_OBJECT

 public:
  SearchBox(Document& document, TimelineView& timeline);

  QSize sizeHint() const override;

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  TimelineView& timeline_;
};

}  // namespace bufscope
