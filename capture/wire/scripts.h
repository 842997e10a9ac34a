#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

// What the agent, a board and the desktop agree on about the files of Python scripts.
namespace bufscope::wire {

inline constexpr std::size_t kMaxScriptBytes = std::size_t{16} << 20;

/// Does for a script what a build id does for a binary: only one who has the file can name it.
class ScriptDigest {
 public:
  /// FNV-1a.
  void add(std::string_view bytes) {
    for (const char byte : bytes)
      hash_ = (hash_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  std::uint64_t value() const { return hash_; }

 private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

inline constexpr std::size_t kScriptStart = 256;
/// By the name of the file behind any links, or by its first bytes.
inline bool isScript(std::string_view path, std::string_view start) {
  const std::string_view firstLine = start.substr(0, std::min(start.find('\n'), kScriptStart));
  return path.ends_with(".py") ||
         (firstLine.starts_with("#!") && firstLine.find("python") != std::string_view::npos);
}

enum ScriptFlags : std::uint8_t {
  kScriptChanged = 1,  ///< The file was saved while the process ran, so it may hold other code.
};

}  // namespace bufscope::wire
