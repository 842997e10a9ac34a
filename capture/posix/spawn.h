#pragma once

#include <sys/types.h>

#include <sys/resource.h>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bufscope::posix {

struct SpawnOptions {
  /// Each first descriptor of this process becomes the second in the child.
  std::vector<std::pair<int, int>> descriptors;
  std::string directory;
  std::optional<std::vector<std::string>> environment;
  /// In a process group of its own, with no signal blocked or ignored.
  bool detached = false;
  /// It keeps the terminal, but Ctrl+C there does not end it.
  bool blocksInterrupt = false;
};

/// Starts a program, which is looked for on the PATH. Throws std::system_error if it cannot be run.
pid_t spawn(const std::vector<std::string>& command, const SpawnOptions& options = {});

/// For a helper that works on anyone's input: lowers these limits for it and its children, leaves
/// no core file, gains no privilege, and ends with the thread that has started it.
void confineSelf(std::initializer_list<std::pair<int, std::uint64_t>> limits);

/// Waits for a child, and gives its status as a shell does.
int waitFor(pid_t child);

/// Quoted, if a POSIX shell would otherwise not take it as it is.
std::string shellWord(const std::string& word);

/// For exec. Valid as long as `words`.
std::vector<char*> pointersTo(const std::vector<std::string>& words);

/// For a child that may outlive this process.
void reapLater(pid_t child);

}  // namespace bufscope::posix
