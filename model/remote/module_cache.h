#pragma once

#include <optional>

#include "model/remote/remote_target.h"
#include "model/symbols/symbolizer.h"

namespace bufscope {

/// Copies of a board's programs and libraries. Those with a build id are kept for the next run.
class ModuleCache {
 public:
  explicit ModuleCache(RemoteTarget& board) : board_(board) {}

  /// The path of a copy, or empty.
  std::string fetch(const ModuleImage& module);
  /// Its bytes, or none.
  std::string fetchScript(const std::string& path);

 private:
  bool download(const std::string& path, std::uint64_t size, const std::filesystem::path& into);

  RemoteTarget& board_;
  std::optional<posix::TemporaryDirectory> temporary_;
  std::uint64_t fetched_ = 0;
};

}  // namespace bufscope
