#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "model/data/stack.h"

namespace bufscope {

/// A program or library as the capture recorded it.
struct ModuleImage {
  std::string path;
  std::string buildId;  ///< Lower-case hex, or empty.
};

/// Turns addresses into functions and source lines, from local files only. Not thread-safe.
class Symbolizer {
 public:
  Symbolizer();
  /// `debugRoots` are laid out like /usr/lib/debug, and are searched before it.
  explicit Symbolizer(std::vector<std::string> debugRoots);
  ~Symbolizer();

  /// `offset` is a return address, as a virtual address of the ELF file. The result is innermost
  /// first, with one frame per inlined call. It is never empty: a module that is missing, stripped
  /// or rebuilt since the capture gives one frame with the module and offset alone.
  std::vector<Frame> resolve(const ModuleImage& module, std::uint64_t offset);

 private:
  class Module;

  std::vector<std::string> debugRoots_;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Module>> modules_;
};

}  // namespace bufscope
