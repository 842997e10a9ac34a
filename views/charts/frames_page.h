#pragma once

#include <vector>

#include "views/charts/frame_buckets.h"
#include "views/tables/tab_page.h"

class QLabel;

namespace bufscope {

class BarChart;
class EmptyState;
class Table;

/// Each frame's time by cause, or the call sites that block.
class FramesPage : public TabPage {
 public:
  explicit FramesPage(Document& document);

 private:
  struct Frames;
  struct Waits;

  void refresh() override;
  void forget() override;
  void showFrames(Frames frames);
  void showWaits(Waits waits);
  void showOnly(QWidget* part);
  void selectWait(StackId stack, bool reveals);
  void followSelection();

  QWidget* figure_;
  QLabel* sentence_;
  BarChart* chart_;
  EmptyState* empty_;
  Table* waits_;
  QCheckBox* listsWaits_;
  QueryChannel search_;
  std::vector<FrameBucket> buckets_;
};

}  // namespace bufscope
