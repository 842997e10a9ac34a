#pragma once

#include <cmath>
#include <set>

#include "tests/support/product.h"

namespace bufscope::test {

/// A line of C that leaks events.
inline std::string leakOn(const std::string& buffer, const std::string& event = "event") {
  return "REPEAT clEnqueueReadBuffer(queue, " + buffer + ", CL_TRUE, 0, 64, host, 0, NULL, &" +
         event + ");\n";
}

/// The errors and warnings in a list of findings. Notes come and go as rules are added.
inline Json faults(const Json& findings) {
  Json kept = Json::array();
  for (const Json& finding : findings)
    if (finding.at("severity") != "note") kept.push_back(finding);
  return kept;
}

/// The same, of a SARIF log.
inline Json faultResults(const Json& log) {
  Json kept = Json::array();
  for (const Json& result : log.at("runs").at(0).at("results"))
    if (result.at("level") != "note") kept.push_back(result);
  return kept;
}

class SmallProgramTest : public ProductTest {
 protected:
  static constexpr int kFirstLine = 3;

  /// Makes a repository in `folder`, with `body` from kFirstLine of src/camera.c, and builds it.
  std::string build(const std::string& folder, const std::string& body,
                    const Words& flags = {"-g"}) const {
    std::filesystem::create_directories(path(folder + "/.git"));
    std::filesystem::create_directories(path(folder + "/src"));
    writeFile(
        path(folder + "/src/camera.c"),
        "#include \"tests/reports/programs/harness.h\"\nstatic void work(void) {\n" + body + "}\n");
    const Outcome compiled =
        run(Words{BUFSCOPE_C_COMPILER, "-I", BUFSCOPE_SOURCE_DIR, "-I", BUFSCOPE_OPENCL_HEADERS,
                  "src/camera.c", BUFSCOPE_OPENCL_LIBRARY, "-ldl", "-o", "app"} +
                flags,
            {}, path(folder));
    if (compiled.status != 0) throw std::runtime_error(compiled.err);
    return path(folder + "/app");
  }

  /// Builds and records it, and gives the session. `leftName` names the buffer `left`.
  std::string capture(const std::string& folder, const std::string& body,
                      const Words& flags = {"-g"}, const std::string& leftName = "") const {
    std::string file = path(folder + ".bufscope");
    Environment environment = pocl();
    environment["LEFT_NAME"] = leftName;
    const Outcome recorded =
        bufscope({"record", "-o", file, "--", build(folder, body, flags)}, environment);
    if (!std::filesystem::exists(file)) throw std::runtime_error(recorded.err);
    return file;
  }

  Json parsed(const Words& arguments) const {
    const Outcome outcome = bufscope(arguments);
    if (outcome.out.empty()) throw std::runtime_error(outcome.err);
    return Json::parse(outcome.out);
  }
};

}  // namespace bufscope::test
