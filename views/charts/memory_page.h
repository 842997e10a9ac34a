#pragma once

#include "views/tables/tab_page.h"

namespace bufscope {

class LevelChart;
class Table;

/// The bytes and the events that the program holds over the whole run, and which lines made those
/// bytes.
class MemoryPage : public TabPage {
 public:
  explicit MemoryPage(Document& document);

 private:
  struct Contents;

  static std::shared_ptr<const Contents> read(Session& session, const Overview& overview);
  void refresh() override;
  void forget() override;
  void showSites();
  void followSelection();

  LevelChart* bytes_;
  LevelChart* events_;
  Table* sites_;
  std::shared_ptr<const Contents> contents_;
};

}  // namespace bufscope
