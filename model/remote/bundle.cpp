#include "model/remote/bundle.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>

#include "capture/posix/files.h"
#include "capture/posix/spawn.h"
#include "model/data/error.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

fs::path findBundle(const std::string& architecture) {
  if (const char* chosen = std::getenv("BUFSCOPE_BUNDLE")) return chosen;
  fs::path installation = findTarget().parent_path().parent_path();
  fs::path crossBuilt = installation / "lib/bufscope/targets" / architecture;
  if (fs::exists(crossBuilt)) return crossBuilt;
  utsname own{};
  uname(&own);
  if (architecture == architectureOf(own.machine, sizeof(long) == 4)) return installation;
  const bool offered = architecture == "aarch64" || architecture == "armhf";
  throw Error(fmt::format(
      "the board is {0}, and this bufscope has no bufscope-target for that. {1}", architecture,
      offered ? "Build it with `./dev target " + architecture + "`."
              : "Build one with the board's toolchain, and name its folder in BUFSCOPE_BUNDLE."));
}

}  // namespace

fs::path findTarget() {
  const char* chosen = std::getenv("BUFSCOPE_TARGET");
  return chosen != nullptr ? fs::absolute(chosen) : posix::programDirectory() / "bufscope-target";
}

fs::path findHelper(const char* name) {
  return findTarget().parent_path().parent_path() / "lib/bufscope" / name;
}

std::string architectureOf(const std::string& machine, bool has32BitPrograms) {
  if (machine == "aarch64" || machine == "arm64") return has32BitPrograms ? "armhf" : "aarch64";
  if (machine.starts_with("armv7") || machine.starts_with("armv8")) return "armhf";
  if (machine == "x86_64" && has32BitPrograms) return "i686";
  return machine;
}

Bundle::Bundle(const std::string& architecture) : root_(findBundle(architecture)) {
  files_ = {"bin/bufscope-target"};
  std::error_code error;
  for (const fs::path folder : {"lib/bufscope", "lib/bufscope/drop-in"})
    for (const auto& entry : fs::directory_iterator(root_ / folder, error))
      if (entry.path().filename().string().starts_with("lib"))
        files_.push_back(folder / entry.path().filename());
  std::ranges::sort(files_);
  std::string all;
  for (const std::string& name : files_) {
    const posix::Descriptor file(open((root_ / name).c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) posix::throwErrno("cannot read " + (root_ / name).string());
    all += name + posix::readAll(file.get());
  }
  id_ = fmt::format("{}-{}-{:016x}", BUFSCOPE_VERSION, architecture, std::hash<std::string>()(all));
}

std::string Bundle::pack() const {
  // A board without a clock would complain of times in the future.
  std::vector<std::string> command{"tar",        "--owner=0", "--group=0", "--format=ustar",
                                   "--mtime=@1", "-cf",       "-"};
  command.insert(command.end(), files_.begin(), files_.end());
  auto [ours, theirs] = posix::makePipe();
  const pid_t tar =
      posix::spawn(command, {.descriptors = {{theirs.get(), STDOUT_FILENO}}, .directory = root_});
  theirs.reset();
  std::string archive = posix::readAll(ours.get());
  if (posix::waitFor(tar) != 0) throw Error("tar could not pack " + root_.string());
  return archive;
}

}  // namespace bufscope
