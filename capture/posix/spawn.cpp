#include "capture/posix/spawn.h"

#include <spawn.h>
#include <sys/wait.h>

#include <sys/prctl.h>
#include <algorithm>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <thread>

#include "capture/posix/files.h"

namespace bufscope::posix {

std::vector<char*> pointersTo(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const std::vector<std::string>& command, const SpawnOptions& options) {
  const char* directory = options.directory.empty() ? nullptr : options.directory.c_str();
  if (directory != nullptr && access(directory, X_OK) != 0)
    throwErrno("cannot enter " + options.directory);
  const std::vector<char*> arguments = pointersTo(command);
  const std::vector<char*> environment =
      options.environment ? pointersTo(*options.environment) : std::vector<char*>();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : options.descriptors)
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  if (directory != nullptr) posix_spawn_file_actions_addchdir_np(&actions, directory);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  if (options.blocksInterrupt) {
    sigaddset(&signals, SIGINT);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  } else if (options.detached) {
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }

  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(),
                                   options.environment ? environment.data() : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) throwErrno("cannot run " + command.front());
  return child;
}

std::string shellWord(const std::string& word) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("@%+=:,./-_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) return word;
  std::string quoted = "'";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

void confineSelf(std::initializer_list<std::pair<int, std::uint64_t>> limits) {
  const auto lower = [](int resource, std::uint64_t most) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min<std::uint64_t>(limit.rlim_max, most);
    setrlimit(resource, &limit);
  };
  lower(RLIMIT_CORE, 0);
  for (const auto& [resource, most] : limits) lower(resource, most);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int waitFor(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void reapLater(pid_t child) { std::thread(waitFor, child).detach(); }

}  // namespace bufscope::posix
