#include "model/symbols/symbolizer.h"

#include <optional>

#include "model/symbols/debug_file.h"
#include "model/symbols/debug_info.h"
#include "model/symbols/elf_file.h"
#include "model/symbols/function_name.h"

namespace bufscope {

class Symbolizer::Module {
 public:
  Module(const ModuleImage& image, const std::vector<std::string>& debugRoots)
      : binary_(ElfFile::open(image.path)) {
    if (binary_ && !image.buildId.empty() && binary_->buildId() != image.buildId) binary_.reset();
    if (!binary_) {
      separate_ = findByBuildId(image.buildId, debugRoots);
    } else if (!binary_->hasDebugInfo()) {
      separate_ = findDebugFile(*binary_, debugRoots);
    }
    if (const ElfFile* file = bestFile()) debugInfo_ = DebugInfo::open(*file, debugRoots);
  }

  std::vector<Frame> framesAt(std::uint64_t returnAddress) {
    if (!bestFile() || returnAddress < 2) return {Frame{}};
    // The return address itself may belong to the next line, or even to the next function.
    const std::uint64_t call = bestFile()->codeAddress(returnAddress) - 1;
    std::vector<Frame> frames;
    if (debugInfo_) frames = debugInfo_->framesAt(call);
    if (frames.empty()) frames.emplace_back();
    if (frames.back().function.empty()) frames.back().function = symbolAt(call);
    return frames;
  }

 private:
  const ElfFile* bestFile() const { return separate_ ? separate_.get() : binary_.get(); }

  std::string symbolAt(std::uint64_t address) {
    if (!symbols_) {
      symbols_ = bestFile()->functionSymbols();
      if (symbols_->empty() && binary_) symbols_ = binary_->functionSymbols();
    }
    const char* const* symbol = symbols_->find(address);
    return symbol ? functionNameOfSymbol(*symbol) : std::string();
  }

  std::unique_ptr<ElfFile> binary_;
  std::unique_ptr<ElfFile> separate_;
  std::unique_ptr<DebugInfo> debugInfo_;
  std::optional<RangeMap<const char*>> symbols_;
};

Symbolizer::Symbolizer() : Symbolizer(std::vector<std::string>()) {}

Symbolizer::Symbolizer(std::vector<std::string> debugRoots) : debugRoots_(std::move(debugRoots)) {
  debugRoots_.emplace_back("/usr/lib/debug");
}

Symbolizer::~Symbolizer() = default;

std::vector<Frame> Symbolizer::resolve(const ModuleImage& module, std::uint64_t offset) {
  std::unique_ptr<Module>& opened = modules_[{module.path, module.buildId}];
  if (!opened) opened = std::make_unique<Module>(module, debugRoots_);
  std::vector<Frame> frames = opened->framesAt(offset);
  for (Frame& frame : frames) {
    frame.module = module.path;
    frame.offset = offset;
  }
  return frames;
}

}  // namespace bufscope
