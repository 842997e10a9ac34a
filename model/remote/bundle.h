#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bufscope {

/// The bufscope-target beside this program.
std::filesystem::path findTarget();

/// bufscope-kernels or its like, of the same installation.
std::filesystem::path findHelper(const char* name);

/// "aarch64", "armhf" or "x86_64", from what `uname -m` prints. A 64-bit
/// kernel may have 32-bit programs, as Raspberry Pi OS does.
std::string architectureOf(const std::string& machine, bool has32BitPrograms);

/// bufscope-target and its libraries, for one architecture.
class Bundle {
 public:
  /// Throws Error if this installation has none.
  explicit Bundle(const std::string& architecture);

  /// Differs for any two that differ.
  const std::string& id() const { return id_; }
  /// As a plain tar, since a board's may not decompress.
  std::string pack() const;

 private:
  std::filesystem::path root_;
  std::vector<std::string> files_;
  std::string id_;
};

}  // namespace bufscope
