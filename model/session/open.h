#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>

#include "model/query/session.h"
#include "model/symbols/symbol_options.h"

namespace bufscope {

struct OpenOptions {
  std::stop_token stop;
  std::function<void(double fraction)> progress;  ///< Called only if the file must be analysed.
  /// If they name places, a session too is analysed afresh, for the lines that it lacks.
  SymbolOptions symbols;
  bool isForReport = false;  ///< A new analysis then leaves out what only the timeline shows.
  bool isDamaged = false;    ///< A query has found that out, so trust none of its derived tables.
};

/// Opens a session or a raw capture, which stays as it is. A raw capture, an interrupted recording,
/// a damaged session and one of another version are first analysed into a temporary file, which
/// goes with the last pointer to the result; a trimmed one cannot be. Throws Error or Cancelled.
std::shared_ptr<Session> openSession(const std::filesystem::path& file,
                                     const OpenOptions& options = {});

}  // namespace bufscope
