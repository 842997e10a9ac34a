#pragma once

#include "views/tables/tab_page.h"

namespace bufscope {

class Table;

/// The list of findings. Choosing a row selects and frames its finding, and the other way round.
class FindingsView : public TabPage {
 public:
  explicit FindingsView(Document& document);

 private:
  void refresh() override;
  void forget() override;
  void markSelection();

  Table* table_;
};

}  // namespace bufscope
