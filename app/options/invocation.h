#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/data/finding.h"
#include "model/session/recording.h"

namespace bufscope {

inline constexpr int kFailureStatus = 2;

enum class Action { Open, Run, Record, Check, Report, Diff, Replay, Explain, Export, Probe };

struct ReportOptions {
  bool needsTimeline() const { return format == "html"; }

  std::string format = "text";
  std::optional<Severity> failOn = Severity::Error;  ///< Empty for "never".
  bool allowsIncomplete = false;  ///< Missing calls alone do not give kFailureStatus.
  std::string file;
  std::vector<std::string> suppressionFiles;
  std::string generatedSuppressions;  ///< The file to write entries to.
  std::string sourceRoot;
  std::optional<std::uint64_t> tolerance;
};

struct ExportOptions {
  std::string format;
  std::optional<BufferId> buffer;
  std::optional<Time> from;
  std::optional<Time> to;
  // Of a snapshot.
  std::optional<CallId> call;
  bool isBefore = false;
  std::string type;
  std::string pixels;
  std::optional<std::uint64_t> width;
};

/// A command line. bufscope hands its own on to bufscope-gui for Open, Run and PNG export.
struct Invocation {
  Action action = Action::Open;
  std::string session;   ///< The file to read. May be empty for Open.
  std::string baseline;  ///< For Diff: the session that `session` is compared with.
  std::string output;    ///< -o. May be empty for Run and Check.
  std::string rule;
  bool markdown = false;  ///< For Explain: all rules, as docs/rules.md has them.
  bool refresh = false;   ///< For Probe: measure again what is cached.
  std::string device;     ///< For Replay, as is the next.
  std::optional<Time> timeLimit;
  RecordOptions record;  ///< Its `symbols` also serve the commands that read a file.
  ReportOptions report;
  ExportOptions exported;
};

/// Gives an exit status instead when it has printed help, the version or a usage error.
std::variant<Invocation, int> parseCommandLine(int argc, const char* const* argv);

}  // namespace bufscope
