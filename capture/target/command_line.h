#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/target/capture_run.h"

namespace bufscope::target {

/// The command line of `record` or `serve`.
struct Request {
  bool serves = false;
  CaptureOptions capture;
  std::string output;
  int streamDescriptor = -1;  ///< How bufscope takes the stream, in place of a file.
  std::string listen = "127.0.0.1";
  std::string tokenFile;
  std::optional<std::uint64_t> spoolLimit;
  bool once = false;
};

/// `words` begin with the command. Empty when help or the version has been printed. Throws
/// std::runtime_error.
std::optional<Request> parseRequest(const std::vector<std::string>& words);

}  // namespace bufscope::target
