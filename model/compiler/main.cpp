// bufscope-kernels: reads a build's input on stdin, and writes its ProgramFacts to stdout. The
// input may be anyone's, so this is a process of its own, with limits. It works in its working
// directory.

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <sys/resource.h>
#include <unistd.h>

#include "capture/posix/files.h"
#include "model/compiler/clang.h"
#include "model/compiler/kernel_reader.h"

namespace bufscope {
namespace {

/// They hold for this process and for each that it starts.
void limitResources() {
  constexpr rlim_t kMiB = 1 << 20;
  for (const auto& [resource, most] : {std::pair(RLIMIT_CPU, rlim_t{20}),
                                       {RLIMIT_AS, 2048 * kMiB},
                                       {RLIMIT_FSIZE, 256 * kMiB},
                                       {RLIMIT_CORE, 0}}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, most);
    setrlimit(resource, &limit);
  }
}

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
  limitResources();
  return posix::writeAll(STDOUT_FILENO, encode(readProgram(posix::readAll(STDIN_FILENO)))) ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
