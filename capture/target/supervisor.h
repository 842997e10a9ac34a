#pragma once

#include <sys/types.h>

#include <array>
#include <vector>

#include "capture/target/collector.h"
#include "capture/target/descendants.h"
#include "capture/target/output_tap.h"
#include "capture/target/probing.h"
#include "capture/target/signals.h"

namespace bufscope::target {

/// The loop that keeps the rings empty until the program, and its children that use OpenCL, end.
class Supervisor {
 public:
  Supervisor(pid_t program, Collector& collector, Descendants& descendants, OutputTap& output,
             Probing& probing, Signals& signals, StreamWriter& stream, int requests)
      : program_(program),
        collector_(collector),
        descendants_(descendants),
        output_(output),
        probing_(probing),
        signals_(signals),
        stream_(stream),
        requests_(requests) {}

  /// Until the program has ended, or is to be left alone. `duration` is 0 for no limit.
  void record(std::uint64_t duration, bool detachesThen);
  /// After a detach: stays its parent, takes its output and passes signals on until it ends.
  void superviseAfterDetach();

  int waitStatus() const { return waitStatus_; }
  bool hasDetached() const { return detached_; }
  /// Not beside what is left of the program, nor once this process has been told to end.
  bool allowsProbe() const { return !abandoning_ && !toldToEnd_; }
  /// When the user last pressed Ctrl+C or Stop, or 0.
  std::uint64_t interruptedAt() const { return interruptedAt_; }
  bool timeRanOut() const { return timeRanOut_; }

 private:
  void waitForWork(std::uint64_t lastTaken);
  bool noticeEnd(std::uint64_t now);
  void receive(int signal);
  void stop();
  void readRequest();
  void passOn(int signal, std::uint64_t now);
  void sendDueSignals(std::uint64_t now);
  std::vector<pid_t> processesOfRun() const;
  void signalAll(int signal);
  void flush(std::uint64_t now);
  bool mustWaitForChildren(std::uint64_t now);

  pid_t program_;
  Collector& collector_;
  Descendants& descendants_;
  OutputTap& output_;
  Probing& probing_;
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
  bool detached_ = false;
  bool abandoning_ = false;
  bool saidWaiting_ = false;
  std::array<std::uint64_t, 32> receivedAt_{};
  std::array<std::uint64_t, 32> groupGotAt_{};
};

}  // namespace bufscope::target
