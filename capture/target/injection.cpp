#include "capture/target/injection.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/wait.h>

#include <climits>
#include <cstdlib>

#include "capture/wire/handshake.h"

namespace bufscope::target {
namespace {

namespace fs = std::filesystem;

std::string valueOf(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

/// Asks the dynamic linker, in a child, since a vendor's library may do anything when it is loaded.
std::string findRealOpenCl() {
  auto [answer, writeEnd] = posix::makePipe();
  const pid_t child = fork();
  if (child == 0) {
    link_map* library = nullptr;
    void* handle = dlopen("libOpenCL.so.1", RTLD_LAZY);
    if (handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0)
      posix::writeAll(writeEnd.get(), library->l_name);
    _exit(0);
  }
  writeEnd.reset();
  std::string path(PATH_MAX, '\0');
  path.resize(posix::readUpTo(answer.get(), path.data(), path.size()));
  if (child > 0) waitpid(child, nullptr, 0);
  if (path.empty())
    throw std::runtime_error(std::string("found no libOpenCL.so.1 for the drop-in; set ") +
                             wire::kRealLibraryVariable + " to the library that the program uses");
  return fs::absolute(path);
}

}  // namespace

Injection::Injection(WayIn way, const std::string& channel, const std::string& channelPath,
                     const std::string& deviceTimes, const std::string& profilingBehaviour,
                     wire::Checks checks) {
  using Edit = wire::VariableEdit;
  edit(Edit::Set, wire::kChannelVariable, channel);
  edit(Edit::Set, wire::kChannelPathVariable, channelPath);
  edit(Edit::Set, wire::kCheckVariable,
       std::string(wire::kCheckLevelNames[static_cast<std::size_t>(checks.level)]));
  edit(Edit::Set, wire::kEmulateVariable, checks.emulated ? "noncoherent" : "");
  edit(Edit::Set, wire::kBudgetVariable,
       checks.budget     ? std::to_string(*checks.budget)
       : checks.thorough ? "thorough"
                         : "");
  edit(Edit::Set, wire::kSnapshotsVariable,
       std::to_string(checks.snapshots) + " " + std::to_string(checks.snapshotLimit));
  // A kernel that comes from one of these caches has no source to be replayed from.
  for (const auto& [variable, value] :
       {std::pair("PYOPENCL_NO_CACHE", "1"), {"OPENCV_OPENCL_CACHE_ENABLE", "0"}})
    if (checks.takesSnapshots() && std::getenv(variable) == nullptr)
      edit(Edit::Set, variable, value);
  if (deviceTimes != "auto") edit(Edit::Set, wire::kDeviceTimesVariable, deviceTimes);
  if (!profilingBehaviour.empty()) edit(Edit::Set, wire::kSerialisingVariable, profilingBehaviour);
  if (way == WayIn::Auto || way == WayIn::Preload) {
    // First, because the user may be preloading the OpenCL library itself.
    std::string libraries = agentFile("libbufscope-agent.so");
    if (checks.level >= wire::CheckLevel::Contents)
      libraries += ":" + agentFile("libbufscope-heap.so");
    libraries += ":" + agentFile("libbufscope-devices.so");
    libraries += ":" + agentFile("libbufscope-openmp.so");
    if (checks.level == wire::CheckLevel::Access)
      libraries += ":" + agentFile("libbufscope-guard.so");
    edit(Edit::PutFirst, "LD_PRELOAD", libraries);
    edit(Edit::AddWord, "HSA_TOOLS_LIB", agentFile("libbufscope-hsa.so"));
    // Or a ROCm with rocprofiler-register would pass over that list.
    edit(Edit::Set, "HSA_TOOLS_ROCPROFILER_V1_TOOLS", "1");
    // Or a program built with AddressSanitizer would refuse to start.
    edit(Edit::PutFirst, "ASAN_OPTIONS", "verify_asan_link_order=0");
  }
  // The last layer sees calls first.
  if (way == WayIn::Auto || way == WayIn::Layer)
    edit(Edit::PutLast, "OPENCL_LAYERS", agentFile("libbufscope-layer.so"));
  if (way == WayIn::DropIn) {
    if (valueOf(wire::kRealLibraryVariable).empty())
      variables_[wire::kRealLibraryVariable] = findRealOpenCl();
    edit(Edit::PutFirst, "LD_LIBRARY_PATH", agentFile("drop-in"));
  }
}

std::string Injection::agentFile(const char* name) {
  fs::path folder = (posix::programDirectory() / "../lib/bufscope").lexically_normal();
  if (!fs::exists(folder / name))
    throw std::runtime_error("the installation is incomplete: " + (folder / name).string() +
                             " is missing");
  // These variables have no way to quote their separators.
  if (folder.string().find_first_of(" :;$\n") != std::string::npos) {
    if (!plainPath_) fs::create_directory_symlink(folder, plainPath_.emplace().path() / "agent");
    folder = plainPath_->path() / "agent";
  }
  return folder / name;
}

void Injection::edit(wire::VariableEdit how, const char* variable, const std::string& entry) {
  const std::string present = how == wire::VariableEdit::Set ? "" : valueOf(variable);
  const char* gap = present.empty() ? "" : how == wire::VariableEdit::AddWord ? " " : ":";
  variables_[variable] =
      how == wire::VariableEdit::PutFirst ? entry + gap + present : present + gap + entry;
  variables_[wire::kInheritVariable] += static_cast<char>(how) + (variable + ("=" + entry)) + "\n";
}

}  // namespace bufscope::target
