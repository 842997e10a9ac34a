#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "capture/posix/output_file.h"
#include "capture/probe/worker.h"
#include "capture/serve/bridge.h"
#include "capture/serve/tcp_serving.h"
#include "capture/target/command_line.h"
#include "capture/target/probe_command.h"

namespace bufscope::target {
namespace {

constexpr int kFailureStatus = 2;

int streamToBufscope(const Request& request, Signals& signals) {
  if (fcntl(request.streamDescriptor, F_SETFD, FD_CLOEXEC) != 0) posix::throwErrno("--stream-fd");
  StreamWriter stream(request.streamDescriptor);
  return captureRun(request.capture, signals, stream, request.streamDescriptor).status;
}

int recordToFile(const Request& request, Signals& signals) {
  posix::OutputFile output(request.output, posix::OutputFile::IfBusy::TakeAnotherName);
  if (const std::string notice = output.detourNotice(); !notice.empty())
    std::fprintf(stderr, "bufscope-target: %s\n", notice.c_str());
  const posix::Descriptor file(open(output.path().c_str(), O_WRONLY | O_CLOEXEC));
  if (!file) posix::throwErrno("cannot write " + request.output);
  StreamWriter stream(file.get());
  const auto keep = [&](const RunResult& result) {
    if (!result.failure.empty()) throw std::runtime_error(result.failure);
    if (stream.failure() == 0) return output.commit();
    std::string message = "cannot write " + request.output + ": " + std::strerror(stream.failure());
    if (result.started) {
      output.leave();
      message += "; what was recorded until then is in " + output.path().string();
    }
    throw std::runtime_error(message);
  };

  CaptureOptions options = request.capture;
  bool detached = false;
  // Whatever becomes of the file, the program is still seen to its end.
  options.onDetached = [&](const RunResult& result) {
    detached = true;
    try {
      keep(result);
      output.release();
    } catch (const std::runtime_error& error) {
      std::fprintf(stderr, "bufscope-target: %s\n", error.what());
    }
  };
  const RunResult result = captureRun(options, signals, stream, -1);
  if (!detached) keep(result);
  return result.status;
}

serve::ServeOptions serveOptionsOf(const Request& request) {
  serve::ServeOptions options{.capture = request.capture, .once = request.once};
  if (request.spoolLimit) options.spoolLimit = *request.spoolLimit;
  return options;
}

int perform(const std::vector<std::string>& words) {
  const std::string command = words.empty() ? "" : words.front();
  const auto isHelp = [](std::string_view word) { return word == "-h" || word == "--help"; };
  if (command == "probe" && std::ranges::none_of(words, isHelp))
    return probeEveryDevice({words.begin() + 1, words.end()}) ? 0 : kFailureStatus;
  if (command == "bridge")
    return serve::bridge([](const std::vector<std::string>& given) {
      return serveOptionsOf(parseRequest(given).value());
    });
  const auto request = parseRequest(words);
  if (!request) return 0;
  if (request->serves)
    return serve::serveOnTcp(serveOptionsOf(*request), request->listen, request->tokenFile);
  Signals signals;
  return request->streamDescriptor >= 0 ? streamToBufscope(*request, signals)
                                        : recordToFile(*request, signals);
}

}  // namespace
}  // namespace bufscope::target

int main(int argc, char** argv) {
  if (argc > 1 && argv[1] == bufscope::probe::kWorkerCommand)
    bufscope::probe::runWorker({argv + 2, argv + argc});
  try {
    return bufscope::target::perform({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bufscope-target: %s\n", error.what());
    return bufscope::target::kFailureStatus;
  }
}
