#pragma once

#include <memory>
#include <vector>

#include "views/tables/call_list.h"
#include "views/tables/tab_page.h"

namespace bufscope {

class Table;

/// The calls of all threads in the timeline's range, or the whole run's by function.
class CallsPage : public TabPage {
 public:
  explicit CallsPage(Document& document);

 private:
  void refresh() override;
  void forget() override;
  void readBatch();
  void takeBatch(CallBatch batch);
  bool needsMore() const;
  void showCalls();
  void showFunctions(std::vector<CallCount> counts);
  void followSelection();

  Table* calls_;
  Table* functions_;
  QCheckBox* byFunction_;
  CallRequest request_;
  std::vector<ListedCall> read_;  ///< For `request_`, so far.
  std::size_t wanted_ = 0;        ///< It grows as the user scrolls.
  bool reading_ = false;
};

}  // namespace bufscope
