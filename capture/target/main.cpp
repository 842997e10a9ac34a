#include <fcntl.h>
#include <getopt.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "capture/posix/output_file.h"
#include "capture/probe/worker.h"
#include "capture/target/capture_run.h"
#include "capture/target/probe_command.h"

namespace bufscope::target {
namespace {

constexpr int kFailureStatus = 2;

constexpr const char* kUsage =
    R"(Runs an OpenCL program and captures its calls, for bufscope to open.

Usage: bufscope-target record [OPTIONS] -o FILE -- PROGRAM [ARGUMENTS...]
       bufscope-target probe [--refresh]

  -o, --output FILE    where to write the raw capture
  --check LEVEL        what to check: calls, contents (default) or access
  --emulate DRIVER     act like the least forgiving driver: noncoherent; access implies it
  --inject WAY         how the agent gets in: auto (default), preload, layer or drop-in
  --device-times WHEN  turn on profiling: auto (default), always or never
  --no-probe           do not measure what the driver does with memory
  --keep-output        put the program's output into the capture too
  -h, --help           print this
  --version            print the version

Exits with the program's status, or with 2 if it could not record.

probe measures what each device does with each kind of memory, and advises how to allocate.
Its results are cached, and --refresh measures again.
)";

struct Request {
  CaptureOptions capture;
  std::string output;
  int streamDescriptor = -1;  ///< How bufscope takes the stream, in place of a file.
};

std::size_t choose(const char* option, std::initializer_list<std::string_view> choices) {
  const auto* chosen = std::find(choices.begin(), choices.end(), optarg);
  if (chosen != choices.end()) return chosen - choices.begin();
  std::string message = std::string(option) + " cannot be '" + optarg + "'; it takes";
  for (const std::string_view choice : choices) message.append(" ").append(choice);
  throw std::runtime_error(message);
}

/// Empty when help or the version has been printed.
std::optional<Request> parse(int argc, char** argv) {
  const std::string_view command = argc > 1 ? argv[1] : "";
  const bool records = command == "record";
  const std::array<option, 12> options{{{"output", required_argument, nullptr, 'o'},
                                        {"check", required_argument, nullptr, 'c'},
                                        {"emulate", required_argument, nullptr, 'e'},
                                        {"inject", required_argument, nullptr, 'i'},
                                        {"device-times", required_argument, nullptr, 't'},
                                        {"no-probe", no_argument, nullptr, 'n'},
                                        {"keep-output", no_argument, nullptr, 'k'},
                                        {"take-output", required_argument, nullptr, 'T'},
                                        {"stream-fd", required_argument, nullptr, 's'},
                                        {"help", no_argument, nullptr, 'h'},
                                        {"version", no_argument, nullptr, 'v'}}};
  Request request;
  wire::Checks& checks = request.capture.checks;
  opterr = 0;
  optind = records || command == "probe" ? 2 : 1;
  for (int key = 0; (key = getopt_long(argc, argv, "+:o:h", options.data(), nullptr)) != -1;) {
    if (key == 'h' || key == 'v') {
      std::fputs(key == 'h' ? kUsage : "bufscope-target " BUFSCOPE_VERSION "\n", stdout);
      return std::nullopt;
    }
    if (key == 'o') request.output = optarg;
    if (key == 'c')
      checks.level =
          static_cast<wire::CheckLevel>(choose("--check", {"calls", "contents", "access"}));
    if (key == 'e') checks.emulated = choose("--emulate", {"noncoherent"}) == 0;
    if (key == 'n') request.capture.probes = false;
    if (key == 'k') request.capture.output = OutputMode::Tee;
    if (key == 'T')
      request.capture.output = choose("--take-output", {"terminal", "pipe"}) == 0
                                   ? OutputMode::Terminal
                                   : OutputMode::Pipe;
    if (key == 's') request.streamDescriptor = std::stoi(optarg);
    if (key == 'i')
      request.capture.way =
          static_cast<WayIn>(choose("--inject", {"auto", "preload", "layer", "drop-in"}));
    if (key == 't') {
      choose("--device-times", {"auto", "always", "never"});
      request.capture.deviceTimes = optarg;
    }
    if (key == ':') throw std::runtime_error(std::string(argv[optind - 1]) + " needs a value");
    if (key == '?') throw std::runtime_error(std::string("unknown option ") + argv[optind - 1]);
  }
  checks.emulated |= checks.level == wire::CheckLevel::Access;
  request.capture.command.assign(argv + optind, argv + argc);
  if (!records || request.capture.command.empty() ||
      (request.output.empty() && request.streamDescriptor < 0))
    throw std::runtime_error("usage: bufscope-target record -o FILE -- PROGRAM [ARGUMENTS...]");
  return request;
}

int streamToBufscope(const Request& request, Signals& signals) {
  if (fcntl(request.streamDescriptor, F_SETFD, FD_CLOEXEC) != 0) posix::throwErrno("--stream-fd");
  StreamWriter stream(request.streamDescriptor);
  return captureRun(request.capture, signals, stream, request.streamDescriptor).status;
}

int recordToFile(const Request& request, Signals& signals) {
  posix::OutputFile output(request.output);
  const posix::Descriptor file(open(output.path().c_str(), O_WRONLY | O_CLOEXEC));
  if (!file) posix::throwErrno("cannot write " + request.output);
  StreamWriter stream(file.get());
  const RunResult result = captureRun(request.capture, signals, stream, -1);
  if (!result.failure.empty()) throw std::runtime_error(result.failure);
  if (stream.failure() != 0) {
    std::string message = "cannot write " + request.output + ": " + std::strerror(stream.failure());
    if (result.started) {
      output.leave();
      message += "; what was recorded until then is in " + output.path().string();
    }
    throw std::runtime_error(message);
  }
  output.commit();
  return result.status;
}

}  // namespace
}  // namespace bufscope::target

int main(int argc, char** argv) {
  using namespace bufscope::target;
  if (argc > 1 && argv[1] == bufscope::probe::kWorkerCommand)
    bufscope::probe::beWorker({argv + 2, argv + argc});
  try {
    const auto isHelp = [](std::string_view word) { return word == "-h" || word == "--help"; };
    if (argc > 1 && argv[1] == std::string_view("probe") && std::none_of(argv, argv + argc, isHelp))
      return probeEveryDevice({argv + 2, argv + argc}) ? 0 : kFailureStatus;
    const auto request = parse(argc, argv);
    if (!request) return 0;
    Signals signals;
    return request->streamDescriptor >= 0 ? streamToBufscope(*request, signals)
                                          : recordToFile(*request, signals);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bufscope-target: %s\n", error.what());
    return kFailureStatus;
  }
}
