#include "capture/probe/worker.h"

#include <fcntl.h>

#include <climits>
#include <cstdlib>
#include <stdexcept>

#include "capture/probe/alias_experiment.h"
#include "capture/probe/behaviour_experiments.h"
#include "capture/probe/cost_experiment.h"
#include "capture/probe/driver_words.h"
#include "capture/probe/libraries.h"
#include "capture/wire/handshake.h"

namespace bufscope::probe {
namespace {

void sendBytes(std::string_view bytes) {
  if (!posix::writeAll(kAnswerDescriptor, bytes)) _exit(kUnusableStatus);
}

void send(const Answer& answer) {
  static_assert(std::is_trivially_copyable_v<Answer> && sizeof answer <= PIPE_BUF);
  sendBytes({reinterpret_cast<const char*>(&answer), sizeof answer});
}

/// Rusticl says the same of a read as of a map, so only the map and the unmap are listened to.
std::string wordsOnMapping(const Bench& bench, const MemoryConfig& config, DriverWords& words) {
  Subject subject(bench, config);
  subject.kernelWrites(1);
  words.take();
  subject.unmap(subject.map(CL_MAP_READ | CL_MAP_WRITE).begin);
  return words.take();
}

Answer examine(const Bench& bench, const MemoryConfig& config, DriverWords& words) {
  if (!bench.offers(config)) return {.isOffered = false};
  Answer answer;
  try {
    answer = runAliasExperiment(bench, config);
    // Most drivers have said nothing by now, and need not be asked.
    if (!words.take().empty())
      wordsOnMapping(bench, config, words).copy(answer.driverSays.data(), answer.driverSays.size());
    if (config.isTimed && answer.sharing != wire::Sharing::Unknown)
      runCostExperiment(bench, config, answer);
  } catch (const std::runtime_error&) {
    return answer;  // What it found before the driver refused still holds.
  }
  return answer;
}

void runPlan(const Bench& bench, std::size_t first, DriverWords& words) {
  send({.memcpyCost = memcpyCost()});
  const std::vector<MemoryConfig> plan = plannedConfigs();
  for (std::size_t i = first; i < plan.size(); ++i) send(examine(bench, plan[i], words));
  send({.behaviour = findBehaviour(bench)});
}

void listDevices(const std::vector<std::string>& loaded) {
  const auto list = [](const DeviceName& name) {
    sendBytes(name.device + '\0' + name.platform + '\0' + name.driverVersion + '\0');
  };
  const char* chosen = std::getenv(wire::kRealLibraryVariable);
  for (const std::string& library : candidateLibraries(loaded)) {
    auto driver = openLibrary(library);
    // Another library's devices would pass for those of the one that the user named.
    if (!driver && chosen != nullptr && library == chosen) return;
    if (!driver) continue;
    list({});
    const auto platforms = driver->platforms();
    for (cl_platform_id platform : platforms) {
      driver->platform = platform;
      const auto devices = driver->devices();
      if (devices.empty()) list({.platform = driver->platformName()});
      for (cl_device_id device : devices) {
        driver->device = device;
        list(driver->name());
      }
    }
    // One that the user chose is all they want. A board's may be there beside a loader,
    // unregistered.
    if (!platforms.empty() && !library.starts_with("libOpenCL.")) return;
  }
}

void work(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments[0] == kListArgument)
    return listDevices({arguments.begin() + 1, arguments.end()});
  if (arguments.size() < 4) _exit(kUnusableStatus);
  const DeviceName name{arguments[1], arguments[2], arguments[3]};
  DriverWords words;
  for (const std::string& library : candidateLibraries({arguments.begin() + 4, arguments.end()}))
    if (const auto driver = findDevice(library, name))
      return runPlan(Bench(*driver), std::stoul(arguments[0]), words);
  _exit(kUnusableStatus);
}

}  // namespace

// It leaves by _exit, since a driver's exit handlers are one more place to crash or hang.
void runWorker(const std::vector<std::string>& arguments) {
  // A compiler that the driver starts must not hold the pipe open.
  if (fcntl(kAnswerDescriptor, F_SETFD, FD_CLOEXEC) != 0) _exit(kUnusableStatus);
  try {
    work(arguments);
  } catch (const std::exception&) {
    _exit(kUnusableStatus);
  }
  _exit(0);
}

}  // namespace bufscope::probe
