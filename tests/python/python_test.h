#pragma once

#include <sstream>

#include "tests/python/tracebacks.h"
#include "tests/remote/board_test.h"
#include "tests/support/skip.h"

namespace bufscope::test {

using testing::ElementsAre;

inline const std::string kDebianPython = "/usr/bin/python3";

inline Environment withMinicl() {
  Environment environment = pocl();
  environment.insert({{"PYTHONPATH", kScripts + "site-packages"},
                      {"PYTHONDONTWRITEBYTECODE", "1"},
                      {"PYTHONUTF8", "1"}});
  return environment;
}

/// The last word of a location's line.
inline std::string labelAt(const Json& location) {
  if (location.at("file").is_null()) return "no line";
  std::istringstream lines(readFile(location.at("file").get<std::string>()));
  std::string line;
  for (int number = 0; number < location.at("line"); ++number) std::getline(lines, line);
  return line.substr(line.rfind(' ') + 1);
}

inline Words labelsOfRule(const Json& report, const std::string& rule) {
  Words labels;
  for (const Json& finding : report.at("findings"))
    if (finding.at("rule") == rule) labels.push_back(labelAt(finding.at("location")));
  return labels;
}

}  // namespace bufscope::test
