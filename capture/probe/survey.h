#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "capture/wire/probe_result.h"

namespace bufscope::probe {

/// What `bufscope probe` finds on a machine.
struct Survey {
  struct Device {
    wire::ProbeResult result;
    bool isCached = false;
  };
  std::vector<Device> devices;
  std::vector<std::string> problems;  ///< Of drivers that gave no device.

  bool hasMeasurements() const;
};

/// How bufscope-target hands it to bufscope: one frame.
std::string encodeSurvey(const Survey& survey);
Survey decodeSurvey(std::string_view frame);

/// A table and advice for each device, safe to print on a terminal.
std::string surveyText(const Survey& survey);

}  // namespace bufscope::probe
