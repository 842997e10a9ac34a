#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/wire/probe_result.h"
#include "model/data/entities.h"

namespace bufscope {

/// An entry of resources/drivers.json.
struct KnownDriver {
  struct Row {
    std::string memory;
    std::optional<bool> image;
    std::uint64_t alignment = 1;
    Verdict verdict{};
  };

  Verdict verdictOn(const wire::MemoryTraits& traits) const;

  std::string name;
  std::string source;
  bool maintainsCaches = false;
  std::vector<Row> rows;

  std::vector<std::string> platforms;
  std::vector<std::string> devices;
  std::string from;
  std::string before;
  std::optional<bool> unified;
};

/// Null for a driver that is not in the table.
const KnownDriver* findDriver(const DeviceInfo& device);

}  // namespace bufscope
