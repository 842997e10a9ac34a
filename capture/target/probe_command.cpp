#include "capture/target/probe_command.h"

#include <algorithm>
#include <csignal>
#include <stdexcept>

#include "capture/probe/cache.h"
#include "capture/probe/device_list.h"
#include "capture/probe/runner.h"
#include "capture/probe/survey.h"

namespace bufscope::target {
namespace {

/// For drivers to start and name their devices, which needs no compiler.
constexpr std::chrono::seconds kListingLimit(15);

probe::Survey survey(bool refresh) {
  // If it were ignored, as a parent may leave it, a worker's status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  const probe::DriverSetup own = probe::driverSetupOf(getpid(), geteuid());
  const probe::DeviceList list =
      probe::listDevices(own, std::min(probe::timeLimit(), kListingLimit));
  if (list.devices.empty()) {
    std::string causes;
    for (const std::string& problem : list.problems)
      causes += (causes.empty() ? "" : "; ") + problem;
    throw std::runtime_error("nothing to probe: " + causes);
  }
  probe::Survey found{.problems = list.problems};
  for (const auto& [name, setup] : list.devices) {
    const std::string key = probe::cacheKey(name, own);
    auto cached = refresh ? std::nullopt : probe::loadCached(key);
    // Whoever asks after a timeout has most likely allowed more time.
    if (cached && cached->ending != wire::ProbeEnding::TimedOut) {
      found.devices.push_back({std::move(*cached), true});
      continue;
    }
    wire::ProbeResult result =
        probe::measure(name, setup, probe::timeLimit(), [] { return false; });
    if (result.ending != wire::ProbeEnding::Unusable) probe::storeCached(key, result);
    found.devices.push_back({std::move(result)});
  }
  return found;
}

}  // namespace

void streamSurvey(StreamWriter& stream, bool refresh) {
  probe::Survey found;
  try {
    found = survey(refresh);
  } catch (const std::runtime_error& error) {
    found.problems = {error.what()};
  }
  stream.addFrame(probe::encodeSurvey(found));
}

bool probeEveryDevice(const std::vector<std::string>& arguments) {
  bool refresh = false;
  bool forBufscope = false;
  for (const std::string& argument : arguments) {
    if (argument == "--refresh")
      refresh = true;
    else if (argument == "--stream")
      forBufscope = true;
    else
      throw std::runtime_error("unknown option " + argument +
                               "; usage: bufscope-target probe [--refresh]");
  }
  if (forBufscope) {
    StreamWriter stream(STDOUT_FILENO);
    streamSurvey(stream, refresh);
    return stream.failure() == 0;
  }
  const probe::Survey found = survey(refresh);
  if (!posix::writeAll(STDOUT_FILENO, probe::surveyText(found)))
    posix::throwErrno("cannot write the results");
  return found.hasMeasurements();
}

}  // namespace bufscope::target
