#include "model/diff/contents_diff.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/diff/cause.h"
#include "model/diff/pairing.h"
#include "model/kernels/build_input.h"

namespace bufscope {
namespace {

struct BuildText {
  explicit BuildText(std::string_view input) {
    for (const BuildUnit& unit : unitsOf(input)) {
      source += unit.code;
      for (const BuildUnit::File& file : unit.files) source += file.contents;
      for (const std::string& word : wire::splitBuildOptions(unit.options))
        if (!word.starts_with("-I")) options += (options.empty() ? "" : " ") + word;
    }
  }

  std::string source;
  std::string options;
};

/// Sentences on how the two kernels were made differently.
std::vector<std::string> compareBuilds(const RunLaunch& before, const RunLaunch& after) {
  constexpr std::size_t kLongestOptions = 200;
  if (before.snapshot.code == after.snapshot.code || before.snapshot.code.empty() ||
      after.snapshot.code.empty())
    return {};
  const BuildText earlier(before.session.snapshots().buildInputOf(before.snapshot));
  const BuildText later(after.session.snapshots().buildInputOf(after.snapshot));
  const auto shown = [](const std::string& options) {
    return options.empty() ? "no options"
                           : '"' + options.substr(0, kLongestOptions) +
                                 (options.size() > kLongestOptions ? "…\"" : "\"");
  };
  std::vector<std::string> sentences;
  if (earlier.options != later.options)
    sentences.push_back(fmt::format("The build options differ: {} before, and {} after.",
                                    shown(earlier.options), shown(later.options)));
  if (earlier.source != later.source) sentences.emplace_back("The kernels' source differs.");
  return sentences;
}

/// Whether it changes a buffer in place that another thread's launch has written since the host
/// last did.
bool updatesInTurns(const SnapshotInfo& snapshot) {
  return std::ranges::any_of(snapshot.memories, [&](const SnapshotMemory& memory) {
    const std::vector<WriteStep>& steps = memory.history.steps;
    const auto last = std::find_if(steps.rbegin(), steps.rend(), [&](const WriteStep& step) {
      return step.kind != WriteStep::Kind::Launch || step.thread != snapshot.thread;
    });
    return memory.history.reading != Likelihood::Never && !memory.after.empty() &&
           memory.after != memory.before && last != steps.rend() &&
           last->kind == WriteStep::Kind::Launch;
  });
}

/// Then which thread came first may be all that differs.
bool dependsOnTurns(const RunLaunch& before, const RunLaunch& after, const Tolerance& tolerance) {
  if (!updatesInTurns(before.snapshot) && !updatesInTurns(after.snapshot)) return false;
  const auto [hasOtherSettings, differing] = distanceOfInputs(before, after, tolerance);
  return !hasOtherSettings && differing != 0;
}

/// A launch that was kept, but not compared, may have made the difference as any other.
void suspectUncompared(SnapshotInfo& snapshot, const ContentsDiff& diff,
                       CallId (*callOf)(const ComparedLaunch&)) {
  for (SnapshotMemory& memory : snapshot.memories)
    for (WriteStep& step : memory.history.steps)
      step.isKept =
          step.isKept && std::ranges::any_of(diff.launches, [&](const ComparedLaunch& each) {
            return each.isWhole && callOf(each) == step.call;
          });
}

}  // namespace

void ContentsDiff::passOver(const std::string& reason, std::uint64_t count) {
  const auto known =
      std::ranges::find(notCompared, reason, &decltype(notCompared)::value_type::first);
  if (known != notCompared.end())
    known->second += count;
  else if (count != 0)
    notCompared.emplace_back(reason, count);
}

void ContentsDiff::remark(std::string text) {
  constexpr std::size_t kMostRemarks = 8;
  if (remarks.size() < kMostRemarks && std::ranges::count(remarks, text) == 0)
    remarks.push_back(std::move(text));
}

std::string deviceText(const DeviceInfo& device) {
  return fmt::format("{} ({}, driver {})", device.name, device.platform, device.driverVersion);
}

ContentsDiff compareContents(const Report& before, const Report& after, const Tolerance& tolerance,
                             const std::stop_token& stop) {
  ContentsDiff diff{tolerance};
  const bool hadSome = !before.session.snapshots().isEmpty();
  const bool hasSome = !after.session.snapshots().isEmpty();
  diff.isAsked = hadSome && hasSome;
  if (hadSome != hasSome)
    diff.remark(fmt::format("Results were not compared, since the {} run has no snapshots.",
                            hadSome ? "later" : "earlier"));
  if (!diff.isAsked) return diff;

  std::map<std::pair<std::string, std::string>, std::vector<std::string>> builds;
  KnownErrors errors;
  for (const auto& [earlierCall, laterCall] :
       pairLaunches(before.session, after.session, diff, stop)) {
    RunLaunch earlier{before.session, before.session.snapshots().at(earlierCall)};
    RunLaunch later{after.session, after.session.snapshots().at(laterCall)};
    const auto [build, isNew] = builds.try_emplace({earlier.snapshot.code, later.snapshot.code});
    if (isNew) build->second = compareBuilds(earlier, later);
    if (dependsOnTurns(earlier, later, tolerance)) {
      diff.passOver("several threads update one buffer, in an order that may vary");
      continue;
    }
    const auto sidesOf = [&](const MemoryPair& pair) {
      return std::pair(earlier.resultOf(pair.before), later.resultOf(pair.after));
    };
    if (addResults(diff, earlier.snapshot, later.snapshot, sidesOf, errors, stop) &&
        diff.divergence) {
      diff.divergence->isBuiltAlike = build->second.empty();
      suspectUncompared(earlier.snapshot, diff,
                        [](const ComparedLaunch& each) { return each.earlierCall; });
      suspectUncompared(later.snapshot, diff,
                        [](const ComparedLaunch& each) { return each.launch.call; });
      findCause(*diff.divergence, earlier, later, before, after, errors,
                {.tolerance = tolerance, .stop = stop});
    }
    for (const std::string& sentence : build->second) diff.remark(sentence);
  }
  return diff;
}

}  // namespace bufscope
