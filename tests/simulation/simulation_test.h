#pragma once

#include "tests/support/product.h"
#include "tests/support/skip.h"

namespace bufscope::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline const std::string kSteps = testProgram("kernel_steps");
/// The kernels that most tests need.
inline const std::string kCommonKernels = R"(#define I get_global_id(0)
#define G global
kernel void copy(G const int* a, G int* b) { b[I] = a[I]; }
kernel void twice(G const int* a, G int* b) { b[I] = 2 * a[I]; }
kernel void set(G int* a) { a[I] = 1; }
)";

class SimulationTest : public ProductTest {
 protected:
  void SetUp() override { NEEDS(hasSimulator(), "Oclgrind"); }

  /// The report of a run of steps.c, which takes its steps between semicolons here.
  Json checked(const std::string& source, const std::string& steps, const Words& options = {},
               const Environment& environment = pocl()) const {
    Words program{kSteps, kCommonKernels + source};
    std::istringstream list(steps);
    for (std::string step; std::getline(list, step, ';');) program.push_back(step);
    const Outcome outcome =
        record(program, environment, Words{"--no-probe", "--check", "kernels"} + options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report();
  }
};

}  // namespace bufscope::test
