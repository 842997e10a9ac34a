#pragma once

#include <string>

namespace bufscope::probe {

/// How a device is known from one process to the next.
struct DeviceName {
  std::string device;
  std::string platform;
  std::string driverVersion;

  bool operator==(const DeviceName&) const = default;
};

}  // namespace bufscope::probe
