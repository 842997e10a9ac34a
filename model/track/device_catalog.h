#pragma once

#include <deque>
#include <string>
#include <vector>

#include "model/track/process.h"

namespace bufscope {

/// The OpenCL devices of all processes, each with what the probe found out about it.
class DeviceCatalog {
 public:
  void add(Process& process, const wire::Record& record);
  void addProbeResult(const wire::Record& record);

  const std::deque<Device>& all() const { return devices_; }
  /// One for each device whose commands mostly lack times.
  void appendRemarks(std::vector<std::string>& remarks) const;

 private:
  std::deque<Device> devices_;
  std::vector<wire::ProbeResult> probeResults_;
};

}  // namespace bufscope
