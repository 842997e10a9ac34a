#pragma once

#include "model/contents/comparison.h"
#include "model/report/report.h"

namespace bufscope {

/// A number that differs, ready to be shown.
struct DifferingNumber {
  DifferingNumber() = default;
  DifferingNumber(const SnapshotInfo& snapshot, std::size_t memory, const ValueType& type,
                  const Difference& pair);

  /// "edges[12].y".
  std::string place() const { return name + element; }

  BufferId buffer{};
  std::string name;
  std::string type;
  std::string element;
  std::uint64_t index = 0;
  Component component;
  std::uint64_t before = 0;  ///< Its bits in the earlier run.
  std::uint64_t after = 0;
};

/// What made the inputs of two launches differ.
struct Cause {
  std::string kind;  ///< As docs/snapshots.md lists them.
  std::string text;  ///< Sentences.
  std::optional<DifferingNumber> number;
  // The step, if it is a call.
  StackId stack{};
  std::string role;
  bool isOfEarlierRun = false;
  std::optional<Finding> finding;
  bool isFindingOfEarlierRun = false;
};

/// The first launch whose results differ.
struct Divergence {
  SnapshotEntry launch;  ///< In the later run.
  CallId earlierCall{};
  std::size_t memory = 0;
  DifferingNumber number;
  std::uint64_t differing = 0;
  std::uint64_t elements = 0;
  double error = 0;            ///< As in Comparison.
  double inputError = 0;       ///< The same of its inputs.
  std::optional<Cause> cause;  ///< Empty if its inputs were equal.
  std::vector<std::string> notes;
  bool isBuiltAlike = true;  ///< From the same source and options, as far as is known.
};

struct ComparedLaunch {
  SnapshotEntry launch;
  CallId earlierCall{};
  double error = 0;
  std::uint64_t differing = 0;
  double inheritedError = 0;  ///< As in ComparisonOptions.
  bool isWhole = true;        ///< All its results were compared.
};

/// How the results of kept launches differ between two runs, of which one may be a replay.
struct ContentsDiff {
  /// Counts launches, or single buffers of launches.
  void passOver(const std::string& reason, std::uint64_t count = 1);
  void remark(std::string text);

  Tolerance tolerance;
  std::optional<Divergence> divergence;
  std::vector<ComparedLaunch> launches;
  std::vector<std::pair<std::string, std::uint64_t>> notCompared;
  std::vector<std::string> remarks;
  bool isAsked = false;  ///< Both runs have snapshots.
};

/// Throws Error or Cancelled.
ContentsDiff compareContents(const Report& before, const Report& after, const Tolerance& tolerance,
                             const std::stop_token& stop = {});

/// "cpu (Portable Computing Language, driver 3.1)".
std::string deviceText(const DeviceInfo& device);

}  // namespace bufscope
