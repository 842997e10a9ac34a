// What a run leaves unjudged. No limit of the agent, the tracker or a rule may drop anything in
// silence: it is counted here, and every report shows it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "capture/wire/limits.h"
#include "capture/wire/programs.h"

namespace bufscope {

struct Unjudged {
  std::string subject;  ///< A few words, for a report's last line.
  std::string reason;   ///< Sentences.
  std::uint64_t count = 1;
  bool callsMissing = false;  ///< Then the run cannot pass.
};

// Subjects under --check kernels, whose reasons name the kernel.
inline constexpr const char* kNotSimulated = "kernels not simulated";
inline constexpr const char* kPartlySimulated = "kernels simulated in part";

/// Why the analysis has left something unjudged. wire::Limit has the agent's reasons.
enum class Omission : std::uint8_t {
  LostRecords,
  CutCapture,
  ProcessOutlived,
  StoppedAnalysis,
  InterruptedRecording,
  DeepNesting,
  NoOrderlyExit,
  SampledContents,
  BusyContents,
  UnseenObject,
  UnknownWait,
  UnreadableList,
  ManyQueues,
  ManyUnordered,
  HugeRectangle,
  ManyMaps,
  ManyUnflushed,
  ManyFailures,
  ManyOverlaps,
  ManyResults,
  ManyAwaitingEvidence,
  UnprovenChange,
  ManyFrames,
  ManagedAccess,
  UndecidedArgument,
  WriteThroughConst,
  StaleCaches,
  ManyRepeats,
};

Unjudged describe(Omission omission);
Unjudged describe(wire::Limit limit);
Unjudged describe(wire::UnknownCode why);
/// Why a kernel's code was not read, and the way out.
std::string_view reasonOf(wire::UnknownCode why);

class UnjudgedTally {
 public:
  void add(Omission omission, std::uint64_t count = 1) { omissions_[omission] += count; }
  void add(wire::Limit limit) { ++limits_[limit]; }
  void add(wire::UnknownCode why) { ++launches_[why]; }
  /// For one that has no number of times.
  void addOnce(Omission omission) { omissions_[omission] = 1; }
  /// For one with words of its own.
  void add(Unjudged entry);
  void appendTo(std::vector<Unjudged>& list) const;

 private:
  std::map<Omission, std::uint64_t> omissions_;
  std::map<wire::Limit, std::uint64_t> limits_;
  std::map<wire::UnknownCode, std::uint64_t> launches_;
  std::vector<Unjudged> worded_;
};

/// Joins it to an entry with the same reason, or else puts it in its place: missing calls first.
void addUnjudged(std::vector<Unjudged>& list, Unjudged entry);

}  // namespace bufscope
