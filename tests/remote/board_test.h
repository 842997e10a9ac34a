#pragma once

#include <optional>
#include <thread>

#include "tests/remote/proxy.h"
#include "tests/support/product.h"

namespace bufscope::test {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline const std::string kErrand = testProgram("errand");
inline const std::string kErrandSource = BUFSCOPE_SOURCE_DIR "/tests/remote/errand.c";
inline const std::string kToken = "open sesame";

/// Throws if the file does not come to hold `text` within a minute.
inline void awaitText(const std::string& file, const std::string& text) {
  for (int tries = 0; tries < 30'000; ++tries) {
    if (readFile(file).find(text) != std::string::npos) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  throw std::runtime_error("no '" + text + "' in: " + readFile(file));
}

/// `command`, with all that it prints in `file`.
inline Words loggedTo(const std::string& file, const Words& command) {
  return Words{"sh", "-c", R"(exec "$@" >"$0" 2>&1)", file} + command;
}

/// What a report says, without what differs from run to run.
inline Json essenceOf(const Json& report) {
  Json findings = Json::array();
  for (const Json& each : report.at("findings"))
    findings.push_back({each.at("rule"), each.at("count"), each.at("message"), each.at("stack")});
  const Json& capture = report.at("capture");
  return {findings,
          report.at("buffers"),
          report.at("program"),
          capture.at("calls"),
          capture.at("lost_records"),
          capture.at("complete")};
}

/// A test with a `bufscope-target serve` on loopback.
class BoardTest : public ProductTest {
 protected:
  /// Runs `target`, which is bufscope-target or a command that ends in it, until it listens.
  void serveWith(const Words& target, const Words& arguments, Environment environment) {
    environment.emplace("BUFSCOPE_TOKEN", kToken);
    server_.reset();
    std::filesystem::remove(boardLog());
    server_.emplace(
        loggedTo(boardLog(), target + Words{"serve", "--listen", address()} + arguments),
        environment, path(""));
    awaitText(boardLog(), "bufscope run --connect");
  }
  void serve(const Words& program, const Words& options = {}) {
    serveWith({kTarget}, options + Words{"--no-probe", "--"} + program, {});
  }
  Child& server() { return server_.value(); }
  std::string address() const { return port_.address(); }
  std::string boardLog() const { return path("board.log"); }

  Words recordingFrom(const std::string& where) const {
    return {kBufscope, "record", "-o", session(), "--connect", where};
  }
  static Environment withToken() { return {{"BUFSCOPE_TOKEN", kToken}}; }
  Outcome connect(const Words& options = {}) const {
    return run(recordingFrom(address()) + options, withToken());
  }

 private:
  Port port_;
  std::optional<Child> server_;
};

}  // namespace bufscope::test
