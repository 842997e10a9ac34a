#pragma once

#include "tests/support/product.h"

namespace bufscope::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline const std::string kPrograms = testProgram("verdict_programs");

inline Words unjudgedIn(const Json& report) {
  Words subjects;
  for (const Json& entry : report.at("capture").at("unjudged"))
    subjects.push_back(entry.at("subject"));
  return subjects;
}

inline std::string lastLineOf(const std::string& text) {
  return text.substr(text.rfind('\n', text.size() - 2) + 1);
}

class VerdictTest : public ProductTest {
 protected:
  Outcome check(const Words& program, const Words& options = {},
                const Environment& environment = pocl()) const {
    return bufscope(Words{"check", "-o", session()} + options + Words{"--"} + program, environment);
  }
};

}  // namespace bufscope::test
