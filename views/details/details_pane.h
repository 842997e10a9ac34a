#pragma once

#include <QStackedWidget>

#include "views/details/details.h"
#include "views/shared/document.h"

class QButtonGroup;
class QLabel;
class QVBoxLayout;

namespace bufscope {

class LineLabel;
class SourceView;

/// Explains the selection: what happened, the fix, the story, the source and the stack.
class DetailsPane : public QStackedWidget {
 public:
  explicit DetailsPane(Document& document);

  /// For a Finding menu. Their keys work anywhere in the window.
  QList<QAction*> actions() const { return QWidget::actions(); }

 private:
  /// A caption and what belongs under it, which come and go together.
  struct Section {
    QWidget* frame = nullptr;
    QVBoxLayout* content = nullptr;
  };

  static Section addSection(QVBoxLayout& column, const QString& caption);
  void stepFinding(int by);
  void request();
  void display(Details details);
  void listStops(const Section& section, const std::vector<Stop>& stops);
  void showSourceOf(const Stop& stop);

  Document& document_;
  QueryChannel query_;
  Details details_;
  Selection shown_;

  LineLabel* heading_;
  QLabel* facts_;
  QLabel* message_;
  QLabel* fix_;
  QLabel* drivers_;
  SourceView* source_;
  QButtonGroup* stops_;
  Section fixSection_;
  Section driversSection_;
  Section story_;
  Section stack_;
};

}  // namespace bufscope
