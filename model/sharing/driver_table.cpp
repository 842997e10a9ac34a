#include "model/sharing/driver_table.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

namespace bufscope {
namespace {

using Json = nlohmann::json;

/// The flags that OpenCL itself defines. Any other may mean other memory.
constexpr std::uint64_t kStandardFlags = 0x3bf;

std::optional<bool> flagIn(const Json& entry, const char* key) {
  return entry.contains(key) ? std::optional(entry[key].get<bool>()) : std::nullopt;
}

std::vector<KnownDriver> readTable() {
  const Json table = Json::parse(
#include "drivers.inc"
  );
  std::vector<KnownDriver> drivers;
  for (const Json& entry : table["drivers"]) {
    KnownDriver& driver = drivers.emplace_back(
        KnownDriver{.name = entry["name"],
                    .source = entry["source"],
                    .maintainsCaches = entry.value("caches", false),
                    .platforms = entry["platforms"].get<std::vector<std::string>>(),
                    .devices = entry.value("devices", std::vector<std::string>()),
                    .from = entry.value("from", ""),
                    .before = entry.value("before", ""),
                    .unified = flagIn(entry, "unified")});
    for (const Json& row : entry["rows"])
      driver.rows.push_back({row["memory"], flagIn(row, "image"), row.value("alignment", 1U),
                             row["maps"] == "aliased"  ? Verdict::Yes
                             : row["maps"] == "copied" ? Verdict::No
                                                       : Verdict::Unknown});
  }
  return drivers;
}

bool holdsAny(const std::string& text, const std::vector<std::string>& parts) {
  return std::ranges::any_of(parts, [&text](const std::string& part) {
    return strcasestr(text.c_str(), part.c_str()) != nullptr;
  });
}

/// Of "24.2.3-1", 24 and 2.
std::pair<long, long> versionOf(const std::string& text) {
  char* rest = nullptr;
  const long major = std::strtol(text.c_str(), &rest, 10);
  return {major, *rest == '.' ? std::strtol(rest + 1, nullptr, 10) : 0};
}

bool matches(const KnownDriver& driver, const DeviceInfo& device) {
  const auto version = versionOf(device.driverVersion);
  return holdsAny(device.platform, driver.platforms) &&
         (driver.devices.empty() || holdsAny(device.name, driver.devices)) &&
         (driver.from.empty() || version >= versionOf(driver.from)) &&
         (driver.before.empty() || version < versionOf(driver.before)) &&
         driver.unified.value_or(device.reportsUnifiedMemory) == device.reportsUnifiedMemory;
}

}  // namespace

Verdict KnownDriver::verdictOn(const wire::MemoryTraits& traits) const {
  if ((traits.flags & ~kStandardFlags) != 0) return Verdict::Unknown;
  const char* memory = (traits.flags & wire::kUseHostPointer) != 0     ? "USE_HOST_PTR"
                       : (traits.flags & wire::kAllocHostPointer) != 0 ? "ALLOC_HOST_PTR"
                                                                       : "other";
  for (const Row& row : rows)
    if ((row.memory == "any" || row.memory == memory) &&
        row.image.value_or(traits.isImage) == traits.isImage &&
        (traits.hostAddress | traits.bytes) % row.alignment == 0)
      return row.verdict;
  return Verdict::Unknown;
}

const KnownDriver* findDriver(const DeviceInfo& device) {
  static const std::vector<KnownDriver> table = readTable();
  const auto found =
      std::ranges::find_if(table, [&](const auto& each) { return matches(each, device); });
  return found != table.end() ? &*found : nullptr;
}

}  // namespace bufscope
