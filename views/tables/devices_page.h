#pragma once

#include <optional>

#include "views/tables/tab_page.h"

class QComboBox;

namespace bufscope {

class NotesPane;
class Table;

/// One device at a time: what the probe measured on it, and the advice that follows.
class DevicesPage : public TabPage {
 public:
  explicit DevicesPage(Document& document);

 private:
  void refresh() override;
  void forget() override;
  void listDevices();
  void followSelection();
  void showDevice(const DeviceInfo& device, const std::optional<wire::ProbeResult>& probed);

  NotesPane* notes_;
  Table* table_;
  QComboBox* choice_;
};

}  // namespace bufscope
