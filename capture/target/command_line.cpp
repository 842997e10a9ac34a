#include "capture/target/command_line.h"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "capture/posix/quantities.h"
#include "capture/posix/spawn.h"

namespace bufscope::target {
namespace {

constexpr const char* kUsage =
    R"(Runs an OpenCL program and captures its calls, for bufscope to open or watch.

Usage: bufscope-target record [OPTIONS] -o FILE -- PROGRAM [ARGUMENTS...]
       bufscope-target serve [OPTIONS] -- PROGRAM [ARGUMENTS...]
       bufscope-target probe [--refresh]

Options:
  --check calls|contents|access|kernels
                       what to check (default contents)
  --budget PERCENT     the share of the run that comparing contents may take (default 1.5)
  --emulate noncoherent
                       act like the least forgiving driver; --check access implies it
  --snapshots N|all    keep the first N launches at each call site, with their kernels' source and
                       their buffers' contents
  --snapshot-limit SIZE
                       stop keeping them past this many distinct bytes (default 2G)
  --inject auto|preload|layer|drop-in
                       how the agent gets in (default auto)
  --device-times auto|always|never
                       turn on profiling (default auto)
  --duration TIME      stop the program as Ctrl+C does after this long, as in 90s, 30m or 8h
  --detach             end the capture then, but leave the program running
  --no-probe           do not measure what the driver does with memory
  -h, --help           print this
  --version            print the version

record exits with the program's status, or with 2 if it could not record.
  -o, --output FILE    where to write the raw capture
  --keep-output        put the program's output into the capture too

serve runs the program each time that an inspector connects, and streams it over TLS.
  --listen HOST:PORT   where to listen (default 127.0.0.1:7420); port 0 takes a free one
  --token-file FILE    the token that an inspector must have, written if the file is missing;
                       by default it is $BUFSCOPE_TOKEN, or else a new one, which is printed
  --spool-limit SIZE   how much to keep while the link is down, as in 500K or 2G (default 64M)
  --once               exit when one run has been delivered

probe measures what each device does with each kind of memory, and advises how to allocate.
  --refresh            measure again what is cached

Environment:
  BUFSCOPE_TOKEN       serve's token, unless --token-file is given
  BUFSCOPE_OPENCL_LIBRARY
                       the real OpenCL library, for the probe and for --inject drop-in
  BUFSCOPE_PROBE_SECONDS
                       the probe's time limit (default 30)
  XDG_CACHE_HOME       holds bufscope/, with the probe's results (default ~/.cache)
  TMPDIR               where serve keeps its spool
)";

constexpr std::array<option, 22> kOptions{{{"output", required_argument, nullptr, 'o'},
                                           {"check", required_argument, nullptr, 'c'},
                                           {"budget", required_argument, nullptr, 'b'},
                                           {"thorough", no_argument, nullptr, 'B'},
                                           {"emulate", required_argument, nullptr, 'e'},
                                           {"snapshots", required_argument, nullptr, 'S'},
                                           {"snapshot-limit", required_argument, nullptr, 'L'},
                                           {"inject", required_argument, nullptr, 'i'},
                                           {"device-times", required_argument, nullptr, 't'},
                                           {"duration", required_argument, nullptr, 'd'},
                                           {"detach", no_argument, nullptr, 'D'},
                                           {"no-probe", no_argument, nullptr, 'n'},
                                           {"keep-output", no_argument, nullptr, 'k'},
                                           {"take-output", required_argument, nullptr, 'T'},
                                           {"stream-fd", required_argument, nullptr, 's'},
                                           {"listen", required_argument, nullptr, 'l'},
                                           {"token-file", required_argument, nullptr, 'f'},
                                           {"spool-limit", required_argument, nullptr, 'm'},
                                           {"once", no_argument, nullptr, '1'},
                                           {"help", no_argument, nullptr, 'h'},
                                           {"version", no_argument, nullptr, 'v'}}};
constexpr std::string_view kOnlyForRecord = "os";
constexpr std::string_view kOnlyForServe = "lfm1";

std::size_t choose(const char* option, std::initializer_list<std::string_view> choices) {
  const auto* chosen = std::find(choices.begin(), choices.end(), optarg);
  if (chosen != choices.end()) return chosen - choices.begin();
  std::string message = std::string(option) + " cannot be '" + optarg + "'; it takes";
  for (const std::string_view choice : choices) message.append(" ").append(choice);
  throw std::runtime_error(message);
}

void takeOption(int key, Request& request) {
  CaptureOptions& capture = request.capture;
  if (key == 'o') request.output = optarg;
  if (key == 'c')
    capture.checks.level = static_cast<wire::CheckLevel>(
        choose("--check", {"calls", "contents", "access", "kernels"}));
  if (key == 'e') capture.checks.emulated = choose("--emulate", {"noncoherent"}) == 0;
  if (key == 'b') capture.checks.budget = posix::parsePercent(optarg, "--budget");
  if (key == 'B') capture.checks.thorough = true;
  if (key == 'S') capture.checks.snapshots = posix::parseCountOrAll(optarg, "--snapshots");
  if (key == 'L')
    capture.checks.snapshotLimit = posix::parseSize(optarg, "--snapshot-limit", "64K");
  if (key == 'D') capture.detaches = true;
  if (key == 'n') capture.probes = false;
  if (key == 'k') capture.output = OutputMode::Tee;
  if (key == 'T')
    capture.output = choose("--take-output", {"terminal", "pipe"}) == 0 ? OutputMode::Terminal
                                                                        : OutputMode::Pipe;
  if (key == 's') request.streamDescriptor = std::stoi(optarg);
  if (key == 'i')
    capture.way = static_cast<WayIn>(choose("--inject", {"auto", "preload", "layer", "drop-in"}));
  if (key == 't') {
    choose("--device-times", {"auto", "always", "never"});
    capture.deviceTimes = optarg;
  }
  if (key == 'l') request.listen = optarg;
  if (key == 'f') request.tokenFile = optarg;
  if (key == 'm') request.spoolLimit = posix::parseSize(optarg, "--spool-limit", "4K");
  if (key == 'd') capture.duration = posix::parseDuration(optarg, "--duration");
  if (key == '1') request.once = true;
}

}  // namespace

std::optional<Request> parseRequest(const std::vector<std::string>& words) {
  const std::string command = words.empty() ? "" : words.front();
  Request request{.serves = command == "serve"};
  if (request.serves) request.capture.output = OutputMode::Tee;
  // The command stands where getopt expects the program's name.
  std::vector<std::string> all = words;
  if (command.starts_with('-')) all.insert(all.begin(), "");
  const std::vector<char*> argv = posix::pointersTo(all);
  const int argc = static_cast<int>(all.size());
  opterr = 0;
  optind = 0;
  for (int key = 0; argc > 0 && (key = getopt_long(argc, argv.data(), "+:o:h", kOptions.data(),
                                                   nullptr)) != -1;) {
    if (key == 'h' || key == 'v') {
      std::fputs(key == 'h' ? kUsage : "bufscope-target " BUFSCOPE_VERSION "\n", stdout);
      return std::nullopt;
    }
    if (key == ':') throw std::runtime_error(all[optind - 1] + " needs a value");
    if (key == '?') throw std::runtime_error("unknown option " + all[optind - 1]);
    if ((request.serves ? kOnlyForRecord : kOnlyForServe).find(static_cast<char>(key)) !=
        std::string_view::npos)
      throw std::runtime_error(std::string("--") +
                               std::ranges::find(kOptions, key, &option::val)->name + " is for " +
                               (request.serves ? "record" : "serve"));
    takeOption(key, request);
  }
  if (argc > 0) request.capture.command.assign(all.begin() + optind, all.end());
  if (request.capture.detaches && request.capture.duration == 0)
    throw std::runtime_error("--detach needs --duration");
  const bool records =
      command == "record" && (!request.output.empty() || request.streamDescriptor >= 0);
  if ((!records && !request.serves) || request.capture.command.empty())
    throw std::runtime_error(request.serves
                                 ? "usage: bufscope-target serve -- PROGRAM [ARGUMENTS...]"
                                 : "usage: bufscope-target record -o FILE -- PROGRAM "
                                   "[ARGUMENTS...]; --help has the other commands");
  return request;
}

}  // namespace bufscope::target
