#pragma once

#include <QWidget>
#include <functional>

#include "views/details/details.h"

class QGridLayout;
class QLabel;
class QVBoxLayout;

namespace bufscope {

class LinkButton;
class StopButton;

/// Shows a Section. It keeps its widgets when given another, so a live refresh keeps the focus.
class SectionView : public QWidget {
 public:
  /// They are told the index of a clicked row, and the first row of the page that is wanted.
  SectionView(std::function<void(std::size_t)> choose, std::function<void(std::size_t)> turn);

  void setSection(const Section& section);
  const std::vector<StopButton*>& rows() const { return rows_; }
  /// In the order of the Tab key.
  QList<QWidget*> controls() const;

 private:
  void setFacts(const std::vector<std::pair<QString, QString>>& facts);

  std::function<void(std::size_t)> choose_;
  std::size_t first_ = 0;
  QLabel* caption_;
  QLabel* range_;
  LinkButton* earlier_;
  LinkButton* later_;
  LinkButton* last_;
  QLabel* text_;
  QGridLayout* factGrid_;
  QVBoxLayout* rowColumn_;
  std::vector<std::pair<QLabel*, QLabel*>> facts_;
  std::vector<StopButton*> rows_;
};

}  // namespace bufscope
