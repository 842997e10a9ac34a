#pragma once

#include <functional>
#include <string>
#include <vector>

#include "capture/target/injection.h"
#include "capture/target/output_tap.h"
#include "capture/target/signals.h"
#include "capture/target/stream_writer.h"

namespace bufscope::target {

struct RunResult {
  bool started = false;
  int status = 0;       ///< The program's, as a shell gives it.
  std::string failure;  ///< Why nothing was captured. It is in the stream too.
};

struct CaptureOptions {
  std::vector<std::string> command;
  WayIn way = WayIn::Auto;
  std::string deviceTimes = "auto";
  wire::Checks checks;
  bool probes = true;
  std::uint64_t duration = 0;  ///< Nanoseconds, after which the program is stopped. 0 for never.
  bool detaches = false;       ///< It is then left running instead.
  OutputMode output = OutputMode::Untouched;
  /// Called when the stream is whole while the program runs on.
  std::function<void(const RunResult&)> onDetached;
};

/// Runs the program and writes its whole stream. `requests` is a descriptor on which bufscope asks
/// for signals, or -1. If the stream breaks, it still waits for the program.
RunResult captureRun(CaptureOptions options, Signals& signals, StreamWriter& stream, int requests);

}  // namespace bufscope::target
