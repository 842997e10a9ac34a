#include "model/symbols/symbolizer.h"

#include <optional>

#include "model/symbols/debug_info.h"
#include "model/symbols/elf_file.h"
#include "model/symbols/function_name.h"
#include "model/symbols/module_finder.h"

namespace bufscope {
namespace {

/// bufscope's own examples are installed with their sources, under any prefix.
std::optional<std::string> installedExampleSource(const Frame& frame) {
  constexpr std::string_view kPrograms = "/lib/bufscope/examples";
  const std::string folder = frame.module.substr(0, frame.module.rfind('/'));
  const std::size_t tail = frame.file.rfind("/resources/examples/");
  if (!folder.ends_with(kPrograms) || tail == std::string::npos) return std::nullopt;
  return folder + frame.file.substr(tail);
}

}  // namespace

class Symbolizer::Module {
 public:
  Module(ModuleFiles files, const std::vector<std::string>& debugRoots)
      : binary_(std::move(files.binary)), separate_(std::move(files.separate)) {
    if (const ElfFile* file = bestFile()) debugInfo_ = DebugInfo::open(*file, debugRoots);
  }

  std::string path() const { return bestFile() != nullptr ? bestFile()->path() : ""; }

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

  std::vector<std::uint64_t> tailCallsBetween(std::uint64_t returnAddress,
                                              const std::string& reached) {
    if (!debugInfo_) return {};
    return debugInfo_->tailCallsBetween(
        bestFile()->codeAddress(returnAddress), reached, [this](std::string_view name) {
          return symbols().beginOf([name](const char* symbol) { return symbol == name; });
        });
  }

 private:
  const ElfFile* bestFile() const { return separate_ ? separate_.get() : binary_.get(); }

  const RangeMap<const char*>& symbols() {
    if (!symbols_) {
      symbols_ = bestFile()->functionSymbols();
      if (symbols_->empty() && binary_) symbols_ = binary_->functionSymbols();
    }
    return *symbols_;
  }

  std::string symbolAt(std::uint64_t address) {
    const char* const* symbol = symbols().find(address);
    return symbol ? functionNameOfSymbol(*symbol) : std::string();
  }

  std::unique_ptr<ElfFile> binary_;
  std::unique_ptr<ElfFile> separate_;
  std::unique_ptr<DebugInfo> debugInfo_;
  std::optional<RangeMap<const char*>> symbols_;
};

Symbolizer::Symbolizer(SymbolOptions options)
    : finder_(std::make_unique<ModuleFinder>(std::move(options))) {}

Symbolizer::~Symbolizer() = default;

std::string Symbolizer::fileOf(const ModuleImage& module) { return open(module).path(); }

std::string Symbolizer::placeOfScript(const std::string& path) const {
  return finder_->sourcePath(path);
}

ScriptText Symbolizer::textOfScript(const std::string& path, std::uint64_t digest) const {
  return findScript(path, placeOfScript(path), digest, finder_->options());
}

Symbolizer::Module& Symbolizer::open(const ModuleImage& module) {
  std::unique_ptr<Module>& opened = modules_[{module.path, module.buildId}];
  if (!opened) opened = std::make_unique<Module>(finder_->find(module), finder_->debugRoots());
  return *opened;
}

std::vector<std::uint64_t> Symbolizer::tailCallsBetween(const ModuleImage& module,
                                                        std::uint64_t offset,
                                                        const std::string& reached) {
  return open(module).tailCallsBetween(offset, reached);
}

std::vector<Frame> Symbolizer::resolve(const ModuleImage& module, std::uint64_t offset) {
  std::vector<Frame> frames = open(module).framesAt(offset);
  for (Frame& frame : frames) {
    frame.module = module.path;
    frame.offset = offset;
    frame.file = finder_->sourcePath(installedExampleSource(frame).value_or(frame.file));
  }
  return frames;
}

}  // namespace bufscope
