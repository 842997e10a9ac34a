#pragma once

#include <atomic>
#include <future>
#include <set>
#include <string>
#include <vector>

#include "capture/probe/device_name.h"
#include "capture/probe/driver_setup.h"
#include "capture/target/signals.h"
#include "capture/target/stream_writer.h"
#include "capture/wire/probe_result.h"

namespace bufscope::target {

/// Sees that the stream gets a Kind::Probe record for each device that the program touches.
class Probing {
 public:
  Probing(StreamWriter& stream, bool on) : stream_(stream), on_(on) {}
  Probing(const Probing&) = delete;
  ~Probing() { givenUp_ = true; }

  bool isOn() const { return on_; }
  /// Writes the result at once if it is cached. `device` is a Kind::Device record.
  void noteDevice(const wire::Record& device, const probe::DriverSetup& setup);
  /// Called often. A program that runs for long should not have to end for its verdicts.
  void measureBesideProgram(bool mayBegin);
  /// Ends that, and writes what it has found by now.
  void giveUp();

  /// For when the program has ended. A signal to end, or a request on `requests`, skips it.
  /// `interruptedAt` is when the user stopped the program, or 0.
  void measureTheRest(Signals& signals, int requests, std::uint64_t interruptedAt);

 private:
  struct Unmeasured {
    std::string key;
    probe::DeviceName name;
    probe::DriverSetup setup;
    std::uint64_t seenAt = 0;
    bool isInStream = false;
  };

  void takeEarlyResult();

  StreamWriter& stream_;
  bool on_;
  std::set<std::string> keys_;
  std::vector<Unmeasured> unmeasured_;
  std::size_t triedEarly_ = 0;
  std::atomic<bool> givenUp_ = false;
  std::future<wire::ProbeResult> early_;
};

}  // namespace bufscope::target
