#include "capture/agent/hooks/sleeper.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

#include "capture/agent/base/locks.h"

namespace bufscope::agent {

std::optional<std::uint64_t> sleepsOf(pid_t thread) {
  const SyscallScope syscalls;
  const std::string path = "/proc/self/task/" + std::to_string(thread) + "/status";
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::array<char, 4096> text{};
  const bool isRead = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  constexpr const char* kCount = "\nvoluntary_ctxt_switches:";
  const char* count = isRead ? std::strstr(text.data(), kCount) : nullptr;
  if (count == nullptr || std::strstr(text.data(), "\nState:\tS") == nullptr) return std::nullopt;
  return std::strtoull(count + std::strlen(kCount), nullptr, 10);
}

}  // namespace bufscope::agent
