#include "capture/target/capture_run.h"

#include <poll.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include <array>
#include <cstdio>
#include <set>

#include "capture/target/collector.h"
#include "capture/target/diagnosis.h"
#include "capture/target/program.h"
#include "capture/wire/clock.h"
#include "capture/wire/handshake.h"
#include "capture/wire/ring.h"
#include "capture/wire/stream_format.h"

namespace bufscope::target {
namespace {

using wire::Field;
using wire::Kind;
using wire::kMillisecond;
using wire::kSecond;

constexpr std::uint64_t kFlushPeriod = 100 * kMillisecond;
constexpr std::uint64_t kTickPeriod = 500 * kMillisecond;
/// How long a stopped program gets to clean up.
constexpr std::uint64_t kKillDelay = 3 * kSecond;
/// How long a child left in the background gets to make its first OpenCL call.
constexpr std::uint64_t kBackgroundGrace = 2 * kSecond;
/// How long a signal gets to reach all that it was sent to, before it is passed on.
constexpr std::uint64_t kSameSignal = 100 * kMillisecond;

std::string describeRun(const std::vector<std::string>& command) {
  utsname system{};
  uname(&system);
  std::error_code error;
  std::string text = system.nodename + ('\0' + std::filesystem::current_path(error).string());
  for (const std::string& word : command) text += '\0' + word;
  return text;
}

/// The loop that keeps the rings empty until the program, and its children that use OpenCL, end.
class Supervisor {
 public:
  Supervisor(pid_t program, Collector& collector, OutputTap& output, Signals& signals,
             StreamWriter& stream, int requests)
      : program_(program),
        collector_(collector),
        output_(output),
        signals_(signals),
        stream_(stream),
        requests_(requests) {}

  /// Gives the program's wait status.
  int run(std::uint64_t duration) {
    const std::uint64_t deadline = duration != 0 ? wire::now() + duration : UINT64_MAX;
    std::uint64_t taken = 0;
    for (bool done = false; !done;) {
      waitForWork(taken);
      taken = collector_.drain();
      const std::uint64_t now = wire::now();
      const bool justEnded = endedAt_ == 0 && waitpid(program_, &waitStatus_, WNOHANG) == program_;
      if (justEnded) endedAt_ = now;
      if (!justEnded && now - lastRound_ < kFlushPeriod) continue;
      lastRound_ = now;
      if (now >= deadline && killAt_ == 0) {
        timeRanOut_ = endedAt_ == 0;
        stop();
      }
      sendDueSignals(now);
      collector_.retireEnded();
      flush(now);
      done = endedAt_ != 0 && !mustWaitForChildren(now);
    }
    collector_.close();
    // Bounded, since a child that is left may write for ever.
    for (int rounds = 0; rounds < 16 && output_.drain();) ++rounds;
    return waitStatus_;
  }

  /// Not beside what is left of the program, nor once this process has been told to end.
  bool allowsProbe() const { return !abandoning_ && !toldToEnd_; }
  /// When the user last pressed Ctrl+C or Stop, or 0.
  std::uint64_t interruptedAt() const { return interruptedAt_; }
  bool timeRanOut() const { return timeRanOut_; }

 private:
  void waitForWork(std::uint64_t lastTaken) {
    const int pause = lastTaken > wire::Ring::kCapacity / 4 ? 0 : lastTaken > 0 ? 1 : 5;
    std::array<pollfd, 5> inputs{{{collector_.listener(), POLLIN, 0},
                                  {signals_.descriptor(), POLLIN, 0},
                                  {requests_, POLLIN, 0},
                                  {output_.descriptor(0), POLLIN, 0},
                                  {output_.descriptor(1), POLLIN, 0}}};
    if (poll(inputs.data(), inputs.size(), pause) <= 0) return;
    if (inputs[0].revents != 0) collector_.accept();
    while (const auto signal = signals_.next()) receive(*signal);
    if (inputs[2].revents != 0) readRequest();
    if (inputs[3].revents != 0 || inputs[4].revents != 0) output_.drain();
  }

  /// For a signal that this process or bufscope got.
  void receive(int signal) {
    if (signal != SIGCHLD && receivedAt_.at(signal) == 0) receivedAt_[signal] = wire::now();
    if (signal == SIGINT) interruptedAt_ = wire::now();
    toldToEnd_ |= asksToEnd(signal) && signal != SIGINT;
  }

  void stop() {
    if (killAt_ == 0) killAt_ = wire::now() + kKillDelay;
    signalAll(SIGINT);
  }

  void readRequest() {
    std::uint8_t request = 0;
    if (read(requests_, &request, 1) != 1) {
      requests_ = -1;
    } else if (request == wire::kStopRequest) {
      interruptedAt_ = wire::now();
      stop();
    } else if (request < receivedAt_.size()) {
      receive(request);
    }
  }

  void passOn(int signal, std::uint64_t now) {
    const bool toGroup = signals_.wentToGroup(signal);
    // bufscope's word of a signal to the group may come long after this process got it too.
    if (!toGroup && now - groupGotAt_[signal] < 10 * kSameSignal) return;
    if (toGroup) groupGotAt_[signal] = now;
    if (endedAt_ != 0) {
      // Children that got it along with the program are still recorded while they clean up.
      abandoning_ |= !toGroup || receivedAt_[signal] > endedAt_;
    } else if (!toGroup) {
      kill(program_, signal);
    } else if (getpgid(program_) == program_) {
      // It has made a group of its own, as `timeout` does. Run from a shell, it had led this one.
      kill(-program_, signal);
    }
  }

  void sendDueSignals(std::uint64_t now) {
    for (std::size_t signal = 0; signal < receivedAt_.size(); ++signal) {
      if (receivedAt_[signal] == 0 || now - receivedAt_[signal] < kSameSignal) continue;
      passOn(static_cast<int>(signal), now);
      receivedAt_[signal] = 0;
    }
    if (killAt_ != 0 && now >= killAt_) signalAll(SIGKILL);
  }

  std::vector<pid_t> descendants() const {
    return processesWithVariable(wire::kChannelVariable + ("=" + collector_.channel()));
  }

  void signalAll(int signal) {
    collector_.retireEnded();
    std::set<pid_t> all;
    if (endedAt_ == 0) all.insert(program_);
    for (const pid_t pid : collector_.runningProcesses()) all.insert(pid);
    for (const pid_t pid : descendants()) all.insert(pid);
    for (const pid_t pid : all)
      if (pid > 0) kill(pid, signal);
  }

  void flush(std::uint64_t now) {
    if (!stream_.hasUnflushed() && now - lastFlush_ < kTickPeriod) return;
    if (!stream_.hasUnflushed()) stream_.add(Kind::Tick, 0);
    stream_.flush();
    lastFlush_ = now;
    if (stream_.failure() != 0) collector_.close();
  }

  bool mustWaitForChildren(std::uint64_t now) {
    if (abandoning_ || stream_.failure() != 0) return false;
    if (collector_.runningProcesses().empty())
      return now - endedAt_ < kBackgroundGrace && !descendants().empty();
    if (now - endedAt_ >= kBackgroundGrace && !std::exchange(saidWaiting_, true))
      std::fputs(
          "bufscope: still recording a process that the program left in the background; "
          "press Ctrl+C to stop\n",
          stderr);
    return true;
  }

  pid_t program_;
  Collector& collector_;
  OutputTap& output_;
  Signals& signals_;
  StreamWriter& stream_;
  int requests_;

  int waitStatus_ = 0;
  std::uint64_t endedAt_ = 0;
  std::uint64_t killAt_ = 0;
  std::uint64_t lastRound_ = 0;
  std::uint64_t lastFlush_ = 0;
  std::uint64_t interruptedAt_ = 0;
  bool toldToEnd_ = false;
  bool timeRanOut_ = false;
  bool abandoning_ = false;
  bool saidWaiting_ = false;
  std::array<std::uint64_t, 32> receivedAt_{};
  std::array<std::uint64_t, 32> groupGotAt_{};
};

RunResult runProgram(const CaptureOptions& options, Signals& signals, StreamWriter& stream,
                     int requests) {
  const std::string& name = options.command.front();
  Probing probing(stream, options.probes);
  Collector collector(stream, probing);
  const Injection injection(options.way, collector.channel(), options.deviceTimes, options.checks);
  const Obstacle obstacle = findObstacle(name);
  auto variables = injection.variables();
  if (obstacle.foreign) variables.clear();

  OutputTap output(stream, options.output);
  const pid_t program = startProgram(options.command, variables, signals, output);
  Supervisor supervisor(program, collector, output, signals, stream, requests);
  const int status = supervisor.run(options.duration);

  RunResult result{.started = true};
  if (stream.failure() == 0)
    result.failure = explainEmptyCapture(name, obstacle, collector.activity(), status);
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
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
