#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "capture/posix/files.h"

namespace bufscope::test {

using Words = std::vector<std::string>;
/// Added to the test's own. An empty value removes the variable.
using Environment = std::map<std::string, std::string>;

struct Outcome {
  int status = 0;  ///< As a shell gives it.
  std::string out;
  std::string err;
};

/// A real process, in a process group of its own, which is killed when this goes.
class Child {
 public:
  explicit Child(const Words& command, const Environment& environment = {},
                 const std::filesystem::path& directory = {});
  Child(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  /// False if it has not printed `text` to stdout within a minute.
  bool waitForOutput(const std::string& text) const;
  /// Kills the group when `patience` runs out, since buggy programs hang.
  Outcome wait(std::chrono::seconds patience = std::chrono::seconds(120));

 private:
  posix::TemporaryDirectory logs_;
  pid_t pid_ = 0;
};

inline Outcome run(const Words& command, const Environment& environment = {},
                   const std::filesystem::path& directory = {}) {
  return Child(command, environment, directory).wait();
}

Words operator+(Words first, const Words& second);
std::string readFile(const std::filesystem::path& file);
void writeFile(const std::filesystem::path& file, const std::string& bytes);

}  // namespace bufscope::test
