#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.h"

namespace bufscope::test {

using Json = nlohmann::json;

inline const std::string kBufscope = BUFSCOPE_BUILD_DIR "/bin/bufscope";
inline const std::string kTarget = BUFSCOPE_BUILD_DIR "/bin/bufscope-target";
inline const std::string kExample = BUFSCOPE_BUILD_DIR "/bin/sensor_pipeline";
/// What ./dev test gets from conda-forge, if it has micromamba.
inline const std::string kCondaLibraries = BUFSCOPE_BUILD_DIR "/conda/lib";

inline std::string testProgram(const std::string& name) {
  return BUFSCOPE_BUILD_DIR "/tests/bin/" + name;
}

/// Each selects one real driver.
Environment pocl();
Environment rusticl();
Environment oclgrind();
Environment intelCpu();
/// Whether the driver is installed and has a device. A test that needs it is skipped if not.
bool isAvailable(const Environment& driver);

inline bool hasSimulator() {
  return std::filesystem::exists(BUFSCOPE_BUILD_DIR "/lib/bufscope/bufscope-simulator");
}

/// The number of the first line of `file` that holds `text`, or 0.
int lineWith(const std::filesystem::path& file, const std::string& text);

/// A test that runs the product in a folder of its own.
class ProductTest : public testing::Test {
 protected:
  std::string path(const std::string& name) const { return scratch_.path() / name; }
  std::string session() const { return path("test.bufscope"); }

  Outcome bufscope(const Words& arguments, const Environment& environment = pocl()) const {
    return run(Words{kBufscope} + arguments, environment, scratch_.path());
  }
  /// Into session().
  Outcome record(const Words& program, const Environment& environment = pocl(),
                 const Words& options = {}) const {
    return bufscope(Words{"record", "-o", session()} + options + Words{"--"} + program,
                    environment);
  }
  /// Throws if there is no report.
  Json report(const std::string& file) const;
  Json report() const { return report(session()); }

 private:
  posix::TemporaryDirectory scratch_;
};

/// The rule of each error and warning in a JSON report.
Words faultsIn(const Json& report);

}  // namespace bufscope::test
