#pragma once

#include "views/tables/tab_page.h"

namespace bufscope {

class LevelChart;

/// The bytes and the events that the program holds, over the whole run.
class MemoryPage : public TabPage {
 public:
  explicit MemoryPage(Document& document);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh() override;
  void forget() override;

  LevelChart* bytes_;
  LevelChart* events_;
};

}  // namespace bufscope
