#include "capture/target/descendants.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "capture/wire/clock.h"
#include "capture/wire/handshake.h"

namespace bufscope::target {
namespace {

/// No driver loads and runs a kernel in less.
constexpr std::uint64_t kShortestPeriod = 20 * wire::kMillisecond;
/// Looking takes at most one part in this many of the time.
constexpr std::uint64_t kRestPerLook = 100;

std::string folderOf(pid_t pid) { return "/proc/" + std::to_string(pid); }

/// Empty, with errno set, if it cannot be opened.
std::optional<std::string> textOf(const std::string& path) {
  const posix::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? std::optional(posix::readAll(file.get())) : std::nullopt;
}

/// Of a process that is alive, or 0.
pid_t parentOf(pid_t pid) {
  const std::string status = textOf(folderOf(pid) + "/stat").value_or("");
  const std::size_t afterName = status.rfind(')');
  char state = 0;
  int parent = 0;
  if (afterName != status.npos) std::sscanf(&status[afterName + 1], " %c %d", &state, &parent);
  return state == 'Z' || state == 'X' ? 0 : parent;
}

bool mentions(const std::string& text, std::string_view part) {
  return text.find(part) != text.npos;
}

}  // namespace

Descendants::Descendants(pid_t program, const Collector& collector, StreamWriter& stream,
                         bool preloads)
    : collector_(collector), stream_(stream), preloads_(preloads) {
  known_[program] = {.isOurs = true, .firstSeen = wire::now()};
}

void Descendants::listProcesses(std::uint64_t now) {
  std::map<pid_t, Known> alive;
  std::map<pid_t, pid_t> parentsOfNew;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid <= 0) continue;
    if (auto known = known_.extract(pid))
      alive.insert(std::move(known));
    else
      parentsOfNew[pid] = parentOf(pid);
  }
  for (const auto& [pid, parent] : parentsOfNew) {
    pid_t ancestor = parent;
    for (std::size_t steps = parentsOfNew.size(); steps > 0 && parentsOfNew.contains(ancestor);
         --steps)
      ancestor = parentsOfNew[ancestor];
    const auto known = alive.find(ancestor);
    alive[pid] = {.isOurs = known != alive.end() && known->second.isOurs, .firstSeen = now};
  }
  known_ = std::move(alive);
}

bool Descendants::isCutOff(const std::string& folder) const {
  std::error_code error;
  const auto network = std::filesystem::read_symlink(folder + "/ns/net", error);
  if (error || network == std::filesystem::read_symlink("/proc/self/ns/net", error)) return false;
  const bool reachesPath = !collector_.path().empty() &&
                           access((folder + "/root" + collector_.path()).c_str(), F_OK) == 0;
  // Its root is gone once it has ended.
  return !reachesPath && access((folder + "/root/").c_str(), F_OK) == 0;
}

bool Descendants::tellIfUnfollowed(pid_t pid) {
  const std::string folder = folderOf(pid);
  const auto maps = textOf(folder + "/maps");
  const bool isClosed = !maps && (errno == EACCES || errno == EPERM) && parentOf(pid) != 0;
  if (!isClosed) {
    if (!maps || !(mentions(*maps, "/libOpenCL") || mentions(*maps, "/libmali"))) return false;
    // A process that is ending has no environment.
    const std::string environment = textOf(folder + "/environ").value_or("");
    const bool hasAgent = mentions(*maps, "/libbufscope-agent.so") ||
                          (!preloads_ && mentions(environment, collector_.channel()));
    if (hasAgent ? !isCutOff(folder) : environment.empty() && textOf(folder + "/maps") != maps)
      return false;
  }
  std::string name = textOf(folder + "/comm").value_or("");
  std::erase(name, '\n');
  if (name.empty()) name = "A process";
  stream_.add(wire::Kind::Unseen, 0, {{wire::Field::Flags, isClosed ? wire::kMayBeNone : 0}},
              name + (isClosed ? " ran with other privileges, so it was not followed, and whether "
                                 "it used OpenCL is not known. Run bufscope as that user."
                               : " loaded OpenCL and could not be followed. It may be of another "
                                 "word size, in a container, or started by a static launcher."));
  return true;
}

void Descendants::look(std::uint64_t now) {
  if (now < nextLook_) return;
  listProcesses(now);
  for (const pid_t pid : collector_.runningProcesses())
    if (const auto known = known_.find(pid); known != known_.end())
      known->second = {.isOurs = true, .isSettled = true};
  for (auto& [pid, process] : known_) {
    if (!process.isOurs || process.isSettled || now < process.lookAt) continue;
    process.isSettled = tellIfUnfollowed(pid);
    // Most programs load what they need soon after their start.
    process.lookAt = now + std::min((now - process.firstSeen) / 8, wire::kSecond);
  }
  // The first look is at every process of the machine.
  const std::uint64_t rest = nextLook_ == 0 ? 0 : (wire::now() - now) * kRestPerLook;
  nextLook_ = now + std::clamp(rest, kShortestPeriod, 5 * kShortestPeriod);
}

}  // namespace bufscope::target
