#include "capture/target/supervisor.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <set>

#include "capture/posix/signals.h"
#include "capture/target/program.h"
#include "capture/wire/clock.h"
#include "capture/wire/handshake.h"
#include "capture/wire/stream_format.h"

namespace bufscope::target {
namespace {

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

}  // namespace

void Supervisor::record(std::uint64_t duration, bool detachesThen) {
  const std::uint64_t deadline = duration != 0 ? wire::now() + duration : UINT64_MAX;
  std::uint64_t taken = 0;
  for (bool done = false; !done && !detached_;) {
    waitForWork(taken);
    taken = collector_.drainWhatWasThere();
    const std::uint64_t now = wire::now();
    descendants_.look(now);
    if (!noticeEnd(now) && now - lastRound_ < kFlushPeriod) continue;

    lastRound_ = now;
    if (now >= deadline && killAt_ == 0) {
      timeRanOut_ = endedAt_ == 0 && !detachesThen;
      detached_ = endedAt_ == 0 && detachesThen;
      if (!detached_) stop();
    }
    sendDueSignals(now);
    collector_.retireEnded();
    probing_.measureBesideProgram(endedAt_ == 0 && killAt_ == 0);
    flush(now);
    done = endedAt_ != 0 && !mustWaitForChildren(now);
  }
  collector_.close();
  // Bounded, since a child that is left may write for ever.
  for (int rounds = 0; rounds < 16 && output_.drain();) ++rounds;
}

void Supervisor::superviseAfterDetach() {
  requests_ = -1;
  while (endedAt_ == 0) {
    waitForWork(0);
    noticeEnd(wire::now());
    sendDueSignals(wire::now());
  }
}

bool Supervisor::noticeEnd(std::uint64_t now) {
  siginfo_t ending{};
  if (endedAt_ != 0 || waitid(P_PID, program_, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
      ending.si_pid == 0)
    return false;
  collector_.retireEnded();  // While it can still be asked how it ended.
  waitpid(program_, &waitStatus_, 0);
  endedAt_ = now;
  return true;
}

void Supervisor::waitForWork(std::uint64_t lastTaken) {
  const int pause = detached_                               ? 100
                    : lastTaken > wire::Ring::kCapacity / 4 ? 0
                    : lastTaken > 0                         ? 1
                                                            : 5;
  std::array<pollfd, 6> inputs{{{collector_.listeners()[0], POLLIN, 0},
                                {signals_.descriptor(), POLLIN, 0},
                                {requests_, POLLIN, 0},
                                {output_.descriptor(0), POLLIN, 0},
                                {output_.descriptor(1), POLLIN, 0},
                                {collector_.listeners()[1], POLLIN, 0}}};
  poll(inputs.data(), inputs.size(), pause);
  // Before signals are looked for, so that what the program does about one comes after word of it.
  collector_.noteWhatIsThere();
  while (const auto signal = signals_.next()) receive(*signal);
  for (const pollfd& listener : {inputs[0], inputs[5]})
    if (listener.revents != 0) collector_.accept(listener.fd);
  if (inputs[2].revents != 0) readRequest();
  if (inputs[3].revents != 0 || inputs[4].revents != 0) output_.drain();
}

/// For a signal that this process or bufscope got.
void Supervisor::receive(int signal) {
  if (signal != SIGCHLD && receivedAt_.at(signal) == 0) receivedAt_[signal] = wire::now();
  if (signal == SIGINT) interruptedAt_ = wire::now();
  toldToEnd_ |= posix::asksToEnd(signal) && signal != SIGINT;
  // A service takes SIGHUP for a request to read its settings again.
  if (posix::asksToEnd(signal) && signal != SIGHUP) stream_.add(wire::Kind::Interrupt, 0);
}

void Supervisor::stop() {
  if (killAt_ == 0) killAt_ = wire::now() + kKillDelay;
  collector_.drain();
  stream_.add(wire::Kind::Interrupt, 0);
  signalAll(SIGINT);
}

void Supervisor::readRequest() {
  std::uint8_t request = 0;
  if (read(requests_, &request, 1) != 1) {
    requests_ = -1;
  } else if (request == wire::kStopRequest) {
    interruptedAt_ = wire::now();
    stop();
  } else if (request == wire::kDetachRequest) {
    detached_ = endedAt_ == 0 && killAt_ == 0;
    abandoning_ |= endedAt_ != 0;
  } else if (request < receivedAt_.size()) {
    receive(request);
  }
}

void Supervisor::passOn(int signal, std::uint64_t now) {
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

void Supervisor::sendDueSignals(std::uint64_t now) {
  for (std::size_t signal = 0; signal < receivedAt_.size(); ++signal) {
    if (receivedAt_[signal] == 0 || now - receivedAt_[signal] < kSameSignal) continue;
    passOn(static_cast<int>(signal), now);
    receivedAt_[signal] = 0;
  }
  if (killAt_ != 0 && now >= killAt_) signalAll(SIGKILL);
}

std::vector<pid_t> Supervisor::processesOfRun() const {
  return processesWithVariable(wire::kChannelVariable + ("=" + collector_.channel()));
}

void Supervisor::signalAll(int signal) {
  collector_.retireEnded();
  std::set<pid_t> all;
  if (endedAt_ == 0) all.insert(program_);
  for (const pid_t pid : collector_.runningProcesses()) all.insert(pid);
  for (const pid_t pid : processesOfRun()) all.insert(pid);
  for (const pid_t pid : all)
    if (pid > 0) kill(pid, signal);
}

void Supervisor::flush(std::uint64_t now) {
  if (!stream_.hasUnflushed() && now - lastFlush_ < kTickPeriod) return;
  if (!stream_.hasUnflushed()) stream_.add(Kind::Tick, 0);
  stream_.flush();
  lastFlush_ = now;
  if (stream_.failure() != 0) collector_.close();
}

bool Supervisor::mustWaitForChildren(std::uint64_t now) {
  if (abandoning_ || stream_.failure() != 0) return false;
  if (collector_.runningProcesses().empty())
    return now - endedAt_ < kBackgroundGrace && !processesOfRun().empty();
  if (now - endedAt_ >= kBackgroundGrace && !std::exchange(saidWaiting_, true))
    std::fputs(
        "bufscope: still recording a process that the program left in the background; "
        "press Ctrl+C to stop\n",
        stderr);
  return true;
}

}  // namespace bufscope::target
