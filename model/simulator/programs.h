#pragma once

#include <map>
#include <memory>

#include "model/kernels/build_input.h"
#include "model/kernels/trace.h"
#include "model/simulator/oclgrind.h"

namespace bufscope::simulator {

/// A kernel that Oclgrind can run.
struct LoadedKernel {
  /// Where the instruction is in its source.
  ItemAccess placeOf(const llvm::Instruction& instruction) const;

  std::vector<BuildUnit> units;    ///< To quote from.
  bool has32BitAddresses = false;  ///< On its device. The simulator's have 64.
  std::shared_ptr<oclgrind::Program> program;
  std::unique_ptr<oclgrind::Kernel> kernel;
};

/// Compiles programs, and keeps the latest.
class Programs {
 public:
  explicit Programs(oclgrind::Context& context) : context_(context) {}

  /// The result points into `input`. Throws std::runtime_error, with a clause that says why.
  LoadedKernel load(const std::string& input, const std::string& name);

 private:
  oclgrind::Context& context_;
  std::map<std::string, std::shared_ptr<llvm::Module>> modules_;
};

}  // namespace bufscope::simulator
