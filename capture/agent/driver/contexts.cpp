#include "capture/agent/driver/contexts.h"

#include <algorithm>
#include <unordered_map>

#include "capture/agent/base/locks.h"
#include "capture/wire/memory_flags.h"

namespace bufscope::agent {
namespace {

struct Contexts : std::unordered_map<cl_context, std::vector<DeviceFacts>> {};

}  // namespace

void addContext(cl_context context, std::vector<DeviceFacts> devices) {
  const TableLock lock;
  immortal<Contexts>()[context] = std::move(devices);
}

std::vector<DeviceFacts> devicesOf(cl_context context) {
  const TableLock lock;
  const auto found = immortal<Contexts>().find(context);
  return found != immortal<Contexts>().end() ? found->second : std::vector<DeviceFacts>();
}

bool pointsElsewhere(cl_context context, cl_mem_flags flags) {
  const bool onVivante = wire::pointsElsewhere(flags, true);
  const bool onOthers = wire::pointsElsewhere(flags, false);
  if (onVivante == onOthers) return onOthers;
  return std::ranges::any_of(devicesOf(context), &DeviceFacts::isVivante) ? onVivante : onOthers;
}

int versionOf(cl_context context) {
  const std::vector<DeviceFacts> devices = devicesOf(context);
  return devices.empty() ? 0 : std::ranges::min(devices, {}, &DeviceFacts::version).version;
}

}  // namespace bufscope::agent
