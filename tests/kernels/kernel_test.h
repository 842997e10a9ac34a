#pragma once

#include <gmock/gmock.h>

#include "model/kernels/build_input.h"
#include "model/kernels/kernel_info.h"
#include "model/programs/compiler_process.h"
#include "tests/support/product.h"

namespace bufscope::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using wire::ProgramPart;
using wire::UnknownCode;

inline std::string inputOf(std::string_view source, std::string_view options = "",
                           std::string_view device = "cl_khr_fp64 __OPENCL_VERSION__=300") {
  std::string input;
  appendPart(input, ProgramPart::Source, source);
  appendPart(input, ProgramPart::Options, options);
  appendPart(input, ProgramPart::Device, device);
  return input;
}

inline ProgramFacts compiled(const std::string& input) {
  return runCompiler(BUFSCOPE_BUILD_DIR "/lib/bufscope/bufscope-kernels", input,
                     [] { return false; })
      .value_or(ProgramFacts{UnknownCode::NotRecorded});
}

/// Of each memory parameter of the first kernel.
inline Words accessesIn(const ProgramFacts& program) {
  Words accesses;
  if (program.kernels.empty()) return accesses;
  for (const ParameterFacts& parameter : program.kernels.front().parameters)
    if (parameter.isMemory()) accesses.emplace_back(nameOf(accessOf(parameter)));
  return accesses;
}

}  // namespace bufscope::test
