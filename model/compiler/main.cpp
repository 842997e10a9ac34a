// bufscope-kernels: reads a build's input on stdin, and writes its ProgramFacts to stdout. The
// input may be anyone's, so this is a process of its own, with limits. It works in its working
// directory.

#include <llvm/IR/LLVMContext.h>
#include <unistd.h>

#include "capture/posix/files.h"
#include "capture/posix/spawn.h"
#include "model/compiler/clang.h"
#include "model/compiler/kernel_reader.h"

namespace bufscope {
namespace {

ProgramFacts readProgram(std::string_view input) {
  llvm::LLVMContext context;
  const CompiledProgram program = compileProgram(unitsOf(input), context, Addresses::OfDevice);
  if (!program.module) return {program.failure};
  return {.kernels = readKernels(*program.module)};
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
