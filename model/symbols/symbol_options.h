#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bufscope {

/// A program or library as the capture recorded it.
struct ModuleImage {
  std::string path;
  std::string buildId;  ///< Lower-case hex, or empty.
};

/// Where to look for the files of a program that was built or run elsewhere.
struct SymbolOptions {
  bool hasPlaces() const { return !sysroots.empty() || !sourceMaps.empty(); }

  /// Each holds the board's binaries and debug files, at their own paths or anywhere below.
  std::vector<std::string> sysroots;
  /// Sources that were built in the first folder lie in the second.
  std::vector<std::pair<std::string, std::string>> sourceMaps;
  bool keepsSource = true;  ///< Whether lines of source go into the session.
  /// The last resort: gives the path of a copy, or none.
  std::function<std::string(const ModuleImage&)> fetch;
  /// The same for a script: gives its bytes, or none.
  std::function<std::string(const std::string& path)> fetchScript;
};

}  // namespace bufscope
