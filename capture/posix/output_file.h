#pragma once

#include <filesystem>

namespace bufscope::posix {

/// A file being written that must not cost the user the one it replaces. It is written in place if
/// there is none, so that it is found there even after a SIGKILL, and as "NAME.partial" otherwise.
class OutputFile {
 public:
  /// Creates it, empty. Throws std::runtime_error if `destination` cannot be written.
  explicit OutputFile(const std::filesystem::path& destination);
  OutputFile(const OutputFile&) = delete;
  /// Removes the file, unless it was committed or left.
  ~OutputFile();

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& destination() const { return destination_; }
  /// Moves it to its destination, which path() then is.
  void commit();
  /// Keeps it where it is, for a failure after which it still holds something of use.
  void leave() { kept_ = true; }

 private:
  std::filesystem::path destination_;
  std::filesystem::path path_;
  bool kept_ = false;
};

}  // namespace bufscope::posix
