#pragma once

#include <QWidget>

#include "views/details/details.h"
#include "views/shared/document.h"

class QLabel;
class QPushButton;
class QScrollArea;
class QVBoxLayout;

namespace bufscope {

class LineLabel;
class LinkButton;
class SectionView;
class SourceView;
class SuppressionBar;

/// Explains the selection. Its texts scroll, while the source and the buttons stay in view.
class DetailsPane : public QWidget {
 public:
  explicit DetailsPane(Document& document);

  /// For a Finding menu. Their keys work anywhere in the window.
  QList<QAction*> actions() const { return QWidget::actions(); }

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  /// A row that the user has turned to. Sections and pages come and go around it.
  struct Choice {
    QString caption;
    std::size_t row = 0;
  };

  void makeActions();
  QWidget* makePage();
  QWidget* makeFooter();

  void takeSelection();
  void request();
  void display(Details details);
  void showSections();
  void showChosen();
  void enableActions();
  void fitButtons();

  void choose(std::size_t section, std::size_t row);
  void stepFinding(int by);
  void stepOccurrence(int by);
  void goBack();
  void copy();

  Document& document_;
  QueryChannel query_;
  QueryChannel copying_;
  DetailsRequest request_;
  Details details_;
  std::optional<Selection> shown_;  ///< What `details_` describes.
  std::optional<Choice> chosen_;
  int pendingSteps_ = 0;  ///< Asked for before the neighbours of the selection were known.
  /// Where links of this pane have led from, with their headings.
  std::vector<std::pair<Selection, QString>> trail_;
  bool followingLink_ = false;

  SourceView* source_;
  SuppressionBar* suppressions_;
  QAction* nextFinding_ = nullptr;
  QAction* previousFinding_ = nullptr;
  QAction* nextOccurrence_ = nullptr;
  QAction* previousOccurrence_ = nullptr;
  QAction* back_ = nullptr;
  QAction* copy_ = nullptr;
  LinkButton* backButton_ = nullptr;
  LineLabel* heading_ = nullptr;
  QLabel* facts_ = nullptr;
  QScrollArea* scroller_ = nullptr;
  QVBoxLayout* sectionColumn_ = nullptr;
  std::vector<SectionView*> sections_;
  QPushButton* previousButton_ = nullptr;
  QLabel* position_ = nullptr;
  QPushButton* nextButton_ = nullptr;
  QPushButton* suppressButton_ = nullptr;
  QPushButton* copyButton_ = nullptr;
};

}  // namespace bufscope
