#pragma once

#include <memory>

#include "views/tables/tab_page.h"

namespace bufscope {

class Table;

/// Each kernel's launches and time, beside the chosen one's arguments or call sites.
class KernelsPage : public TabPage {
 public:
  explicit KernelsPage(Document& document);

 private:
  struct Kernels;

  void refresh() override;
  void forget() override;
  void showKernels();
  void showChosen();

  Table* table_;
  Table* arguments_;
  Table* sites_;
  QCheckBox* showsSites_;
  std::shared_ptr<const Kernels> kernels_;
  KernelId chosen_{};
};

}  // namespace bufscope
