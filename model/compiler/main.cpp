// bufscope-kernels: reads a build's input on stdin, and writes its ProgramFacts to stdout. The
// input may be anyone's, so this is a process of its own, with limits. It works in its working
// directory.

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <unistd.h>

#include "capture/posix/files.h"
#include "capture/posix/spawn.h"
#include "model/compiler/clang.h"
#include "model/compiler/kernel_reader.h"

namespace bufscope {
namespace {

/// Without it, a failed link ends the process.
struct Silence : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo&) override { return true; }
};

ProgramFacts readProgram(std::string_view input) {
  llvm::LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<Silence>());
  std::unique_ptr<llvm::Module> program;
  for (const BuildUnit& unit : unitsOf(input)) {
    if (const auto failure = compileToBitcode(unit)) return {failure};
    llvm::SMDiagnostic ignored;
    std::unique_ptr<llvm::Module> module = llvm::parseIRFile(kBitcodeFile, ignored, context);
    if (!module || (program && llvm::Linker::linkModules(*program, std::move(module))))
      return {wire::UnknownCode::DoesNotCompile};
    if (!program) program = std::move(module);
  }
  if (!program) return {wire::UnknownCode::NotRecorded};
  return {.kernels = readKernels(*program)};
}

}  // namespace
}  // namespace bufscope

int main() try {
  using namespace bufscope;
  constexpr std::uint64_t kMiB = 1 << 20;
  posix::confineSelf({{RLIMIT_CPU, 20}, {RLIMIT_AS, 2048 * kMiB}, {RLIMIT_FSIZE, 256 * kMiB}});
  return posix::writeAll(STDOUT_FILENO, encode(readProgram(posix::readAll(STDIN_FILENO)))) ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
