// bufscope-simulator: runs the launches that it is sent under Oclgrind, and answers with their
// traces. They may be anyone's, so this is a process of its own, with limits. It works in its
// working directory.
#include <malloc.h>

#include "capture/posix/spawn.h"
#include "model/replay/job.h"
#include "model/simulator/engine.h"

namespace bufscope::simulator {
namespace {

void serve() {
  Engine engine;
  serveRequests("", [&engine](const std::string& message) {
    const auto request = decodeTraceRequest(message);
    if (!request) throw std::runtime_error("its description is damaged");
    return engine.trace(*request);
  });
}

}  // namespace
}  // namespace bufscope::simulator

int main() try {
  constexpr std::uint64_t kGiB = 1 << 30;
  bufscope::posix::confineSelf({{RLIMIT_DATA, 8 * kGiB}, {RLIMIT_FSIZE, kGiB}});
  // The user's own settings for Oclgrind do not apply. It need not list groups that it never runs.
  clearenv();
  setenv("PATH", "/usr/local/bin:/usr/bin", 1);
  setenv("OCLGRIND_QUICK", "1", 1);
  // Each group frees what the next one allocates.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_ARENA_MAX, 1);
  bufscope::simulator::serve();
  return 0;
} catch (const std::exception& failure) {
  bufscope::sendAnswer(bufscope::Outcome::Failed, failure.what());
  return 1;
}
