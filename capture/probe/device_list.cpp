#include "capture/probe/device_list.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "capture/probe/worker.h"
#include "capture/probe/worker_process.h"
#include "capture/wire/handshake.h"

namespace bufscope::probe {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr const char* kVendorsVariable = "OCL_ICD_VENDORS";

struct Listing {
  std::vector<DeviceName> entries;  ///< As kListArgument describes them.
  std::string mishap;               ///< "crashed", "hung" or nothing.
};

Listing askWorker(const DriverSetup& setup, std::chrono::seconds limit) {
  const auto deadline = Clock::now() + limit;
  WorkerProcess worker({std::string(kListArgument)}, setup);
  Listing listing{.mishap = "hung"};
  std::string sent;
  while (Clock::now() < deadline) {
    const auto exit = worker.exit();
    const std::string more = worker.receive(4096);
    sent += more;
    if (!exit || !more.empty()) continue;
    listing.mishap = exit == WorkerProcess::Exit::Done ? "" : "crashed";
    break;
  }
  std::istringstream parts(sent);
  const auto read = [&parts](std::string& part) { return !std::getline(parts, part, '\0').fail(); };
  for (DeviceName name; read(name.device) && read(name.platform) && read(name.driverVersion);)
    listing.entries.push_back(name);
  return listing;
}

void addProblem(DeviceList& list, const std::string& problem) {
  if (std::ranges::find(list.problems, problem) == list.problems.end())
    list.problems.push_back(problem);
}

void add(DeviceList& list, const Listing& listing, const DriverSetup& setup) {
  for (const DeviceName& name : listing.entries) {
    if (name.device.empty() && !name.platform.empty())
      addProblem(list, "the platform " + name.platform + " has no device" +
                           (name.platform == "rusticl"
                                ? "; RUSTICL_ENABLE names the drivers that it may use"
                                : ""));
    if (!name.device.empty() &&
        std::ranges::find(list.devices, name, &ListedDevice::name) == list.devices.end())
      list.devices.push_back({name, setup});
  }
}

std::string vendorsFolder() {
  const char* chosen = std::getenv(kVendorsVariable);
  return chosen != nullptr && *chosen != '\0' ? chosen : "/etc/OpenCL/vendors";
}

/// Each gets a folder with only its own file, which is the one way that all loaders understand.
void addEachAlone(DeviceList& list, const DriverSetup& setup, std::chrono::seconds limit) {
  std::error_code ignored;
  std::set<fs::path> files;
  for (const auto& entry : fs::directory_iterator(vendorsFolder(), ignored))
    if (entry.path().extension() == ".icd") files.insert(entry.path());
  if (files.empty()) return;
  list.vendors = std::make_unique<posix::TemporaryDirectory>();
  const std::string assignment = kVendorsVariable + std::string("=");
  for (const fs::path& file : files) {
    const fs::path folder = list.vendors->path() / file.stem() / "";
    fs::create_directory(folder, ignored);
    fs::copy_file(file, folder / file.filename(), ignored);
    DriverSetup alone = setup;
    std::erase_if(alone.environment,
                  [&](const std::string& other) { return other.starts_with(assignment); });
    alone.environment.push_back(assignment + folder.string());
    const Listing listing = askWorker(alone, limit);
    add(list, listing, alone);
    if (!listing.mishap.empty())
      addProblem(list, "the driver of " + file.string() + " " + listing.mishap + " while starting");
  }
}

std::string causeOfNothing(const Listing& listing) {
  if (!listing.entries.empty())
    return "there is no OpenCL platform; the loader found no working driver in " + vendorsFolder();
  const std::string variable = wire::kRealLibraryVariable;
  const char* chosen = std::getenv(variable.c_str());
  if (chosen != nullptr && *chosen != '\0')
    return variable + " names " + chosen + ", which cannot be opened or lacks part of OpenCL 1.0";
  return "no OpenCL library could be opened; install one, or name it in " + variable;
}

}  // namespace

DeviceList listDevices(const DriverSetup& setup, std::chrono::seconds limit) {
  DeviceList list;
  const Listing all = askWorker(setup, limit);
  if (!all.mishap.empty()) {
    addEachAlone(list, setup, limit);
    const auto isBlamed = [](const std::string& problem) {
      return problem.starts_with("the driver");
    };
    if (std::ranges::none_of(list.problems, isBlamed))
      addProblem(list, "a driver " + all.mishap + " while starting");
  }
  add(list, all, setup);
  if (list.devices.empty() && list.problems.empty()) addProblem(list, causeOfNothing(all));
  return list;
}

}  // namespace bufscope::probe
