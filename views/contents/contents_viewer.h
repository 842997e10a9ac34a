#pragma once

#include <QWidget>

#include "views/contents/viewed_pair.h"
#include "views/shared/query_runner.h"

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QPushButton;
class QSpinBox;
class QStackedWidget;

namespace bufscope {

class HistogramView;
class LineLabel;
class PicturePanes;
class ValueTable;

/// One pair as a table, a picture or a histogram, with the controls of how it is read.
class ContentsViewer : public QWidget {
 public:
  ContentsViewer();

  /// Null for none.
  void setPair(std::shared_ptr<const ViewedPair> pair);
  void goTo(std::uint64_t element, std::size_t component);
  const Shown& shown() const { return shown_; }
  PictureShape shape() const;
  /// Nothing is being computed or drawn.
  bool isSettled() const;

 private:
  enum View : std::uint8_t { kTable, kPicture, kHistogram };

  QLayout* makeControls();
  void connectControls();
  void chooseView(int view);
  void readAs(const ValueType& type);
  std::optional<std::size_t> component() const;
  void findFigures();
  void showAll();
  QString summary() const;

  QButtonGroup* views_;
  QComboBox* type_;
  QComboBox* component_;
  QComboBox* format_;
  QSpinBox* width_;
  QSpinBox* element_;
  QPushButton* nextDifference_;
  QPushButton* nextNonFinite_;
  QCheckBox* logarithmic_;
  QStackedWidget* stack_;
  ValueTable* table_;
  PicturePanes* picture_;
  HistogramView* histogram_;
  LineLabel* status_;
  Shown shown_;
  bool hasChosenView_ = false;
  QueryRunner runner_;
  QueryChannel marking_{runner_};
  QueryChannel counting_{runner_};
};

}  // namespace bufscope
