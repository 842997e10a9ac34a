#include "model/track/device_catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/error.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

using wire::Field;

constexpr std::size_t kMaxProbeResults = 64;

bool isOf(const wire::ProbeResult& result, const DeviceInfo& device) {
  return result.device == device.name && result.platform == device.platform &&
         result.driverVersion == device.driverVersion;
}

std::string timesRemark(const Device& device) {
  const DeviceInfo& info = device.info;
  // Those that were passed over say nothing about the driver.
  const std::uint64_t estimated =
      info.estimatedCommands - std::min(info.estimatedCommands, device.unsampledCommands);
  if (estimated <= info.timedCommands && device.unsampledCommands == 0) return "";
  if (estimated <= info.timedCommands)
    return fmt::format(
        "Only {} of {} on {} were timed, to keep the overhead low. The others have estimated times "
        "and are drawn dashed. To time all, use --device-times always.",
        countText(info.timedCommands),
        counted(info.estimatedCommands + info.timedCommands, "command"), info.name);
  const char* drawn =
      "Commands are drawn dashed, from their enqueue until they were known complete.";
  if (device.probe && device.probe->behaviour.givesTimes == wire::Observed::No)
    return fmt::format("{} has no profiling. {}", info.name, drawn);
  if (device.profilingSerialises)
    return fmt::format(
        "Profiling was left off on {}, where it can make each command wait for the one before; "
        "--device-times always turns it on. {}",
        info.name, drawn);
  if (device.profilingLeftOff)
    return fmt::format("Profiling was left off on {}; --device-times always turns it on. {}",
                       info.name, drawn);
  const std::string all = counted(info.estimatedCommands + info.timedCommands, "command");
  const std::uint64_t withheld = estimated - std::min(estimated, device.unreadCommands);
  if (withheld <= info.timedCommands)
    return fmt::format(
        "Device times are missing for {} of {} on {}, mostly since the program had released their "
        "objects, or had ended, before they could be read. {}",
        countText(info.estimatedCommands), all, info.name, drawn);
  return fmt::format("{} gave no usable device times for {} of {}. {}", info.name,
                     countText(withheld), all, drawn);
}

}  // namespace

void DeviceCatalog::add(Process& process, const wire::Record& record) {
  const auto parts = record.textParts(3);
  const auto isLike = [&parts](const Device& device) {
    return device.info.name == parts[0] && device.info.platform == parts[1];
  };
  process.objects.takesAnyPointer |= (record.get(Field::Flags) & wire::kFineGrainSystem) != 0;
  Device*& known = process.devices[record.get(Field::Device)];
  if (known != nullptr && isLike(*known)) return;
  // Another process's device of this name is taken to be the same; this one's other handle is not.
  for (Device& device : devices_) {
    if (!isLike(device)) continue;
    const bool taken = std::ranges::any_of(
        process.devices, [&device](const auto& entry) { return entry.second == &device; });
    if (taken) continue;
    known = &device;
    return;
  }
  constexpr std::size_t kMaxDevices = 512;
  if (devices_.size() == kMaxDevices)
    throw Error("the capture is past bufscope's limits: it has more than " +
                counted(kMaxDevices, "device"));
  const std::uint64_t flags = record.get(Field::Flags);
  known = &devices_.emplace_back();
  known->info = {static_cast<DeviceId>(devices_.size()), std::string(parts[0]),
                 std::string(parts[1]), std::string(parts[2]), (flags & wire::kUnifiedMemory) != 0};
  known->profilingLeftOff = (flags & wire::kProfilingLeftOff) != 0;
  known->profilingSerialises = (flags & wire::kProfilingSerialises) != 0;
  known->hashesEvict = (flags & wire::kHashesEvict) != 0;
  for (const wire::ProbeResult& result : probeResults_)
    if (isOf(result, known->info)) known->probe = result;
}

void DeviceCatalog::addProbeResult(const wire::Record& record) {
  const auto result = wire::readProbeResult(record);
  if (!result) return;
  for (Device& device : devices_)
    if (isOf(*result, device.info)) device.probe = result;
  if (probeResults_.size() < kMaxProbeResults) probeResults_.push_back(*result);
}

void DeviceCatalog::appendRemarks(std::vector<std::string>& remarks) const {
  for (const Device& device : devices_)
    if (std::string text = timesRemark(device); !text.empty()) remarks.push_back(text);
}

}  // namespace bufscope
