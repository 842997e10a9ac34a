#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "model/data/stack.h"
#include "model/symbols/script_file.h"
#include "model/symbols/symbol_options.h"

namespace bufscope {

class ModuleFinder;

/// Turns addresses into functions and source lines. Not thread-safe.
class Symbolizer {
 public:
  explicit Symbolizer(SymbolOptions options = {});
  ~Symbolizer();

  /// `offset` is a return address, as a virtual address of the ELF file. The result is innermost
  /// first, with one frame per inlined call. It is never empty: a module that is missing, stripped
  /// or rebuilt since the capture gives one frame with the module and offset alone.
  std::vector<Frame> resolve(const ModuleImage& module, std::uint64_t offset);
  /// The offsets of the frames that tail calls have left out between the call before `offset` and
  /// the function `reached`, innermost first.
  std::vector<std::uint64_t> tailCallsBetween(const ModuleImage& module, std::uint64_t offset,
                                              const std::string& reached);

  /// The file on this machine that its debug information came from. Empty if there is none.
  std::string fileOf(const ModuleImage& module);

  /// Where a script lies on this machine, as far as the options tell.
  std::string placeOfScript(const std::string& path) const;
  ScriptText textOfScript(const std::string& path, std::uint64_t digest) const;

 private:
  class Module;

  Module& open(const ModuleImage& module);

  std::unique_ptr<ModuleFinder> finder_;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Module>> modules_;
};

}  // namespace bufscope
