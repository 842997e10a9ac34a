#pragma once

#include "views/tables/tab_page.h"

namespace bufscope {

class Table;

/// Every buffer, or those that are alive in the timeline's range.
class BuffersPage : public TabPage {
 public:
  explicit BuffersPage(Document& document);

 private:
  void refresh() override;
  void forget() override;
  void markSelection();
  void explainEmptiness(bool anyMatches);

  Table* table_;
  QCheckBox* onlyAlive_;
};

}  // namespace bufscope
