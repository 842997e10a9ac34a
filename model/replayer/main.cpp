// bufscope-replay DEVICE: runs the launches that it is sent on this machine's driver. They may be
// anyone's, so this is a process of its own, with limits. It works in its working directory.
#include "capture/posix/spawn.h"
#include "model/replayer/device.h"

namespace bufscope::replayer {
namespace {

void serve(const std::string& wanted) {
  Device device(wanted);
  serveRequests(device.names(), [&device](const std::string& request) {
    const auto job = decodeReplayJob(request);
    if (!job) throw std::runtime_error("its description is damaged");
    runLaunch(device, *job);
    return std::string();
  });
}

}  // namespace
}  // namespace bufscope::replayer

int main(int argc, char** argv) try {
  constexpr std::uint64_t kGiB = 1 << 30;
  // Not its address space, of which GPU drivers reserve terabytes.
  bufscope::posix::confineSelf({{RLIMIT_DATA, 16 * kGiB}, {RLIMIT_FSIZE, 2 * kGiB}});
  bufscope::replayer::serve(argc > 1 ? argv[1] : "");
  return 0;
} catch (const std::exception& failure) {
  bufscope::sendAnswer(bufscope::Outcome::Failed, failure.what());
  return 1;
}
