#include "capture/target/diagnosis.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <cstdlib>
#include <cstring>
#include <sstream>

#include "capture/wire/ring.h"

namespace bufscope::target {
namespace {

std::string findOnPath(const std::string& program) {
  const char* path = std::getenv("PATH");
  if (program.find('/') != std::string::npos || path == nullptr) return program;
  std::istringstream folders(path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string candidate = (folder.empty() ? "." : folder).append("/").append(program);
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return program;
}

template <typename T>
bool readAt(const posix::Descriptor& file, off_t offset, T& into) {
  return pread(file.get(), &into, sizeof into, offset) == sizeof into;
}

bool hasSegment(const posix::Descriptor& file, const ElfW(Ehdr) & header, std::uint32_t type) {
  ElfW(Phdr) segment{};
  for (int i = 0; i < header.e_phnum; ++i)
    if (readAt(file, header.e_phoff + i * header.e_phentsize, segment) && segment.p_type == type)
      return true;
  return false;
}

bool gainsPrivileges(const std::string& path, const struct stat& status) {
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0);
}

std::string endingOf(int waitStatus) {
  if (WIFSIGNALED(waitStatus))
    return " It was ended by signal " + std::to_string(WTERMSIG(waitStatus)) + ".";
  if (WEXITSTATUS(waitStatus) == 0) return "";
  return " It exited with status " + std::to_string(WEXITSTATUS(waitStatus)) + ".";
}

}  // namespace

void requireRunnable(const std::string& program) {
  const std::string path = findOnPath(program);
  errno = ENOENT;
  if (path.find('/') == std::string::npos || access(path.c_str(), X_OK) != 0)
    posix::throwErrno("cannot run " + program);
}

Obstacle findObstacle(const std::string& program) {
  const std::string path = findOnPath(program);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const posix::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  ElfW(Ehdr) header{};
  const bool isElf = readAt(file, 0, header) && std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  if ((isElf || !file) && gainsPrivileges(path, status))
    return {
        "it is setuid, setgid or has file capabilities, so the system keeps other code out "
        "of it. Run a copy without them, or run bufscope as its owner."};
  if (!isElf) return {};

  constexpr bool kIs64Bit = sizeof(void*) == 8;
  if (header.e_ident[EI_CLASS] != (kIs64Bit ? ELFCLASS64 : ELFCLASS32))
    return {kIs64Bit ? "it is a 32-bit program, and this bufscope-target is 64-bit. Use a 32-bit "
                       "build of bufscope-target."
                     : "it is a 64-bit program, and this bufscope-target is 32-bit. Use a 64-bit "
                       "build of bufscope-target.",
            true};
  ElfW(Ehdr) own{};
  if (readAt(posix::Descriptor(open("/proc/self/exe", O_RDONLY | O_CLOEXEC)), 0, own) &&
      own.e_machine != header.e_machine)
    return {"it is built for another processor. Use a bufscope-target built for that one.", true};
  if (!hasSegment(file, header, PT_INTERP))
    return {"it is statically linked, so no library can be loaded into it. Link it dynamically."};
  return {};
}

std::string explainEmptyCapture(const std::string& program, const Obstacle& obstacle,
                                const Activity& activity, int waitStatus) {
  if (activity.sightings == wire::kNoPlatform)
    return program +
           " found no OpenCL platform. Install a driver (pocl-opencl-icd needs no GPU), and check "
           "OCL_ICD_VENDORS and what clinfo lists.";
  if (activity.called) return "";
  const std::string opening = "no OpenCL call was captured from " + program + ": ";
  if (!obstacle.explanation.empty()) return opening + obstacle.explanation;
  if (activity.ringError != 0)
    return opening + "there was no shared memory for it (" + std::strerror(activity.ringError) +
           "). Each process needs 5 MiB, and `ulimit -f` must allow a file of that size.";
  if (activity.loaded)
    return opening +
           "it loaded OpenCL and never called it. It may have stopped early, or need an option to "
           "use the GPU." +
           endingOf(waitStatus);
  return opening +
         "it never loaded OpenCL. It may have stopped early or need an option to use the GPU; or "
         "it starts the real program in a container, or through a static, "
         "setuid or 32-bit executable. Of OpenMP, only managed memory and target regions count." +
         endingOf(waitStatus);
}

}  // namespace bufscope::target
