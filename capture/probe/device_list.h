#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "capture/posix/files.h"
#include "capture/probe/device_name.h"
#include "capture/probe/driver_setup.h"

namespace bufscope::probe {

struct ListedDevice {
  DeviceName name;
  DriverSetup setup;  ///< In which a worker finds it again.
};

struct DeviceList {
  std::vector<ListedDevice> devices;  ///< Those of one name are there once.
  /// A sentence for each driver that gave no device. There is one at least if none did.
  std::vector<std::string> problems;
  std::unique_ptr<posix::TemporaryDirectory> vendors;  ///< Which the setup may name.
};

/// Asks a worker. The loader starts all drivers in one process, so if that crashes or takes longer
/// than `limit`, each driver is tried alone.
DeviceList listDevices(const DriverSetup& setup, std::chrono::seconds limit);

}  // namespace bufscope::probe
