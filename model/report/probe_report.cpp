#include "model/report/probe_report.h"

#include <array>

#include "capture/probe/advice.h"
#include "capture/probe/rows.h"
#include "model/report/json.h"

namespace bufscope {
namespace {

/// By wire::ProbeEnding.
constexpr std::array kEndings{"finished", "unusable", "crashed", "timed-out", "skipped"};

Json truth(wire::Observed observed) {
  return observed == wire::Observed::Unknown ? Json() : Json(observed == wire::Observed::Yes);
}

template <typename Number>
Json nanoseconds(std::optional<Number> cost) {
  return cost ? Json(static_cast<std::uint64_t>(*cost)) : Json();
}

Json rowJson(const probe::Row& row) {
  return {{"object", probe::objectName(row.first)},
          {"allocation", probe::allocationName(row.first)},
          {"sizes", row.sizes},
          {"alignments", row.alignments},
          {"size_multiples", row.sizeMultiples},
          {"result", probe::nameOf(row.first.sharing)},
          {"map_ns_per_mib", nanoseconds(row.mapCost)},
          {"unmap_ns_per_mib", nanoseconds(row.unmapCost)},
          {"map_pointer_stable", truth(row.first.pointerStays)},
          {"driver_says", orNull(row.first.driverSays)}};
}

Json deviceJson(const probe::Survey::Device& device) {
  const wire::ProbeResult& result = device.result;
  Json memory = Json::array();
  for (const probe::Row& row : probe::rowsOf(result)) memory.push_back(rowJson(row));
  return {{"name", result.device},
          {"platform", result.platform},
          {"driver_version", result.driverVersion},
          {"ending", kEndings.at(static_cast<std::size_t>(result.ending))},
          {"cached", device.isCached},
          {"memory", std::move(memory)},
          {"memcpy_ns_per_mib", nanoseconds(result.memcpyNanosecondsPerMiB)},
          {"saw_stale_caches", result.hasStaleCaches()},
          {"non_blocking_read_blocks", truth(result.behaviour.readsBlock)},
          {"non_blocking_write_blocks", truth(result.behaviour.writesBlock)},
          {"non_blocking_map_blocks", truth(result.behaviour.mapsBlock)},
          {"events_hold_buffers", truth(result.behaviour.eventsHoldBuffers)},
          {"profiling_gives_times", truth(result.behaviour.givesTimes)},
          {"profiling_serialises", truth(result.behaviour.profilingSerialises)},
          {"advice", probe::adviceFor(result)}};
}

}  // namespace

std::string probeJson(const probe::Survey& survey) {
  Json devices = Json::array();
  for (const probe::Survey::Device& device : survey.devices) devices.push_back(deviceJson(device));
  return jsonText({{"schema", 1}, {"devices", std::move(devices)}, {"problems", survey.problems}}) +
         '\n';
}

}  // namespace bufscope
