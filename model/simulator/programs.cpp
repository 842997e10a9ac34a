#include "model/simulator/programs.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "model/compiler/clang.h"
#include "model/compiler/prelude.h"
#include "model/data/unjudged.h"
#include "model/data/wording.h"
#include "model/simulator/lowering.h"

namespace bufscope::simulator {
namespace {

/// A program may be all on one line.
std::string excerptOf(llvm::StringRef text, unsigned line, unsigned column) {
  constexpr std::size_t kLongest = 100;
  for (; line > 1 && !text.empty(); --line) text = text.split('\n').second;
  text = text.split('\n').first.rtrim();
  if (text.ltrim().size() <= kLongest) return text.ltrim().str();
  const std::size_t start = text.take_front(column).find_last_of(";{}") + 1;
  const std::size_t end = std::min(text.find(';', column), text.size() - 1) + 1;
  text = text.slice(start, end).trim();
  return text.size() <= kLongest ? text.str() : text.take_front(kLongest).str() + "...";
}

std::string withoutJargon(const oclgrind::FatalError& error) {
  llvm::StringRef text = error.what();
  return text.consume_front("Undefined external function: ")
             ? "Oclgrind lacks the function " + text.str()
             : "Oclgrind cannot run it (" + text.str() + ")";
}

}  // namespace

ItemAccess LoadedKernel::placeOf(const llvm::Instruction& instruction) const {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  if (location == nullptr) return {};
  const std::string_view file = baseName(location->getFilename());
  const bool isMain = location->getFilename().endswith(kProgramFile);
  ItemAccess place{.file = isMain ? "" : std::string(file), .line = location->getLine()};
  std::vector<std::string_view> texts;
  for (const BuildUnit& unit : units) {
    if (isMain && !unit.isIl) texts.push_back(unit.code);
    for (const BuildUnit::File& included : unit.files)
      if (!isMain && baseName(included.path) == file) texts.push_back(included.contents);
  }
  // After a #line, its number no longer tells which line of the text it is.
  if (texts.size() == 1 && texts[0].find("#line") == std::string_view::npos)
    place.code = excerptOf(texts[0], place.line, location->getColumn());
  return place;
}

LoadedKernel Programs::load(const std::string& input, const std::string& name) try {
  constexpr std::size_t kMostModules = 16;
  LoadedKernel loaded{unitsOf(input)};
  if (modules_.size() == kMostModules && !modules_.contains(input)) modules_.clear();
  std::shared_ptr<llvm::Module>& whole = modules_[input];
  if (!whole) {
    CompiledProgram compiled =
        compileProgram(loaded.units, *context_.getLLVMContext(), Addresses::Always64Bit);
    if (!compiled.module)
      throw std::runtime_error("its code is unknown. " + std::string(reasonOf(compiled.failure)));
    whole = std::move(compiled.module);
  }
  if (whole->getDataLayout().getPointerSize() != sizeof(void*))
    throw std::runtime_error("it is SPIR-V for 32-bit addresses, which Oclgrind does not have");
  const std::optional<Prelude> prelude = preludeFor(loaded.units.front());
  loaded.has32BitAddresses = prelude && prelude->has32BitAddresses;

  std::unique_ptr<llvm::Module> module = llvm::CloneModule(*whole);
  llvm::Function* function = module->getFunction(name);
  if (function == nullptr || function->isDeclaration())
    throw std::runtime_error("Clang finds no such kernel in its source");
  lowerKernel(*function);
  // createKernel() would keep the reason to itself.
  const oclgrind::InterpreterCache trial(function);
  loaded.program.reset(new oclgrind::Program(&context_, module.release()));
  loaded.kernel.reset(loaded.program->createKernel(name));
  if (!loaded.kernel) throw std::runtime_error("Oclgrind cannot load it");
  return loaded;
} catch (const oclgrind::FatalError& error) {
  throw std::runtime_error(withoutJargon(error));
}

}  // namespace bufscope::simulator
