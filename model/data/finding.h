#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/data/ids.h"

namespace bufscope {

enum class Severity : std::uint8_t { Note, Warning, Error };
enum class Evidence : std::uint8_t { Inferred, Observed, Measured };

/// One of the calls that led to a finding.
struct Step {
  std::string role;  ///< Such as "mapped for writing here".
  StackId stack{};
  CallId call{};
  Time time = 0;
};

/// One mistake, however many paths lead to it. Its texts describe the first of its most severe
/// occurrences.
struct Finding {
  /// It lists no more buffers than this. All of them get their marks.
  static constexpr std::size_t kMaxBuffers = 10'000;

  FindingId id{};
  std::string rule;
  Severity severity{};
  Evidence evidence = Evidence::Observed;
  std::uint64_t count = 1;
  std::string title;  ///< A few words, for a list.
  std::string message;
  std::string fix;
  std::string drivers;  ///< Where it bites, and why it may work elsewhere.
  std::string spec;     ///< The section of the OpenCL specification.
  std::vector<BufferId> buffers;
  ThreadId thread{};
  StackId stack{};
  CallId call{};
  Time time = 0;
  std::vector<Step> related;  ///< In order of time, without the finding's own call.
  /// Where several callers lead to it: the same finding for each, at that caller's line.
  std::vector<Finding> callers;
  /// Nothing shows that the mistake lies within the helper, so each may have made its own.
  bool callersDiffer = false;
};

}  // namespace bufscope
