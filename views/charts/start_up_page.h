#pragma once

#include <memory>
#include <vector>

#include "views/tables/tab_page.h"

namespace bufscope {

class BarChart;
class Table;

/// What each build and each kernel's creation cost before the program settled into its work.
class StartUpPage : public TabPage {
 public:
  explicit StartUpPage(Document& document);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct Cost;
  using Costs = std::shared_ptr<const std::vector<Cost>>;

  static Costs readCosts(Session& session, const Overview& overview, const Costs& known,
                         const std::stop_token& stop);

  void refresh() override;
  void forget() override;
  void showCosts();
  void showBars();
  void followSelection();

  BarChart* chart_;
  Table* table_;
  Costs costs_;
  std::vector<std::size_t> matching_;  ///< Into `costs_`, the costliest first.
};

}  // namespace bufscope
