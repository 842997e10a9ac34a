#include "capture/target/capture_run.h"

#include <sys/utsname.h>
#include <sys/wait.h>

#include "capture/probe/cache.h"
#include "capture/target/collector.h"
#include "capture/target/diagnosis.h"
#include "capture/target/program.h"
#include "capture/target/supervisor.h"
#include "capture/wire/ring.h"

namespace bufscope::target {
namespace {

using wire::Field;
using wire::Kind;

std::string describeRun(const std::vector<std::string>& command) {
  utsname system{};
  uname(&system);
  std::error_code error;
  std::string text = system.nodename + ('\0' + std::filesystem::current_path(error).string());
  for (const std::string& word : command) text += '\0' + word;
  return text;
}

int statusOf(int waitStatus) {
  return WIFSIGNALED(waitStatus) ? 128 + WTERMSIG(waitStatus) : WEXITSTATUS(waitStatus);
}

RunResult runProgram(const CaptureOptions& options, Signals& signals, StreamWriter& stream,
                     int requests) {
  const std::string& name = options.command.front();
  Probing probing(stream, options.probes);
  Collector collector(stream, probing);
  const Injection injection(options.way, collector.channel(), collector.path(), options.deviceTimes,
                            options.probes ? probe::cachedProfilingBehaviour() : "",
                            options.checks);
  const Obstacle obstacle = findObstacle(name);
  auto variables = injection.variables();
  if (obstacle.foreign) variables.clear();

  OutputTap output(stream, options.output);
  const pid_t program = startProgram(options.command, variables, signals, output);
  Descendants descendants(program, collector, stream, variables.contains("LD_PRELOAD"));
  Supervisor supervisor(program, collector, descendants, output, probing, signals, stream,
                        requests);
  supervisor.record(options.duration, options.detaches);

  RunResult result{.started = true};
  if (supervisor.hasDetached()) {
    if (!collector.activity().called)
      stream.add(Kind::Failure, 0, {},
                 result.failure = name + " had made no OpenCL call when it was left running");
    stream.add(Kind::RunEnd, 0, {{Field::Flags, wire::kDetached}});
    probing.giveUp();
    stream.end();
    if (options.onDetached) options.onDetached(result);
    supervisor.superviseAfterDetach();
    result.status = statusOf(supervisor.waitStatus());
    return result;
  }

  const int status = supervisor.waitStatus();
  if (stream.failure() == 0)
    result.failure = explainEmptyCapture(name, obstacle, collector.activity(), status);
  result.status = statusOf(status);
  // A program that crashes or fails while it stops has failed all the same.
  const bool stoppedAsAsked =
      supervisor.timeRanOut() &&
      (result.status == 0 || result.status == 128 + SIGINT || result.status == 128 + SIGKILL);
  stream.add(Kind::RunEnd, 0,
             {WIFSIGNALED(status) ? std::pair(Field::Signal, WTERMSIG(status))
                                  : std::pair(Field::ExitCode, result.status),
              {Field::Flags, stoppedAsAsked ? wire::kTimeRanOut : 0}});
  if (stoppedAsAsked) result.status = 0;
  if (result.failure.empty() && supervisor.allowsProbe())
    probing.measureTheRest(signals, requests, supervisor.interruptedAt());
  return result;
}

}  // namespace

RunResult captureRun(CaptureOptions options, Signals& signals, StreamWriter& stream, int requests) {
  options.checks.emulated |= options.checks.level == wire::CheckLevel::Access;
  stream.add(Kind::RunStart, 0,
             {{Field::Type, static_cast<std::uint64_t>(options.checks.level)},
              {Field::Value, options.checks.emulated},
              {Field::Count, options.checks.snapshots},
              {Field::Flags, options.output != OutputMode::Untouched ? wire::kKeepsOutput : 0}},
             describeRun(options.command));
  stream.flush();
  RunResult result;
  if (stream.failure() != 0) return result;
  try {
    result = runProgram(options, signals, stream, requests);
  } catch (const std::runtime_error& error) {
    result.failure = error.what();
  }
  if (!result.failure.empty()) stream.add(Kind::Failure, 0, {}, result.failure);
  stream.flush();
  return result;
}

}  // namespace bufscope::target
