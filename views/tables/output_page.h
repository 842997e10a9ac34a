#pragma once

#include <memory>
#include <vector>

#include "views/tables/output_log.h"
#include "views/tables/tab_page.h"

namespace bufscope {

class Table;

/// What the program wrote. Activating a line moves the timeline to its moment.
class OutputPage : public TabPage {
 public:
  explicit OutputPage(Document& document);

 private:
  void refresh() override;
  void forget() override;
  void showLines(std::vector<OutputLine> lines);
  void showMoment(Time time);

  Table* table_;
  std::shared_ptr<OutputLog> log_ = std::make_shared<OutputLog>();  ///< Only the worker uses it.
};

}  // namespace bufscope
