#include "views/contents/viewed_pair.h"

#include <algorithm>

#include "model/diff/launch_pair.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

using wire::SnapshotPart;

void chooseEarlierSide(ViewedPair& pair, const EarlierRun& earlier) {
  const std::vector<ComparedLaunch>& launches = earlier.contents.launches;
  const auto compared = std::ranges::find(
      launches, pair.snapshot.call, [](const ComparedLaunch& each) { return each.launch.call; });
  const auto snapshot = compared != launches.end()
                            ? earlier.session->snapshots().find(compared->earlierCall)
                            : std::nullopt;
  pair.remark = "The earlier run has nothing to compare it with.";
  if (!snapshot) return;
  for (const MemoryPair& memories : pairMemories(*snapshot, pair.snapshot)) {
    if (memories.after != pair.memory || !memories.isComparable) continue;
    const RunLaunch launch{*earlier.session, *snapshot};
    pair.sides[0] = pair.kind == PairKind::Results ? launch.resultOf(memories.before)
                                                   : launch.inputOf(memories.before);
    pair.type = memories.type;
    pair.inheritedError = compared->inheritedError;
    if (!pair.sides[0].values.isEmpty()) pair.remark.clear();
  }
}

}  // namespace

ViewedPair loadPair(Session& session, const SnapshotInfo& snapshot, std::size_t memory,
                    PairKind kind, const EarlierRun* earlier, const std::stop_token& stop) {
  ViewedPair pair{
      .snapshot = snapshot, .memory = memory, .kind = kind, .type = typeOf(snapshot, memory)};
  const RunLaunch launch{session, snapshot};
  const bool isInput = snapshot.kept.memories[memory].isDeclaredInput;
  if (kind == PairKind::BeforeAndAfter || earlier == nullptr) {
    pair.sides = {launch.inputOf(memory), Side{launch.resultOf(memory).values}};
    pair.titles = {isInput ? "Input" : "Before", "After"};
    if (snapshot.memories[memory].history.steps.empty()) pair.titles[0] += " (never written)";
  } else {
    if (isInput) pair.kind = PairKind::Inputs;
    const bool isResult = pair.kind == PairKind::Results;
    pair.sides[1] = isResult ? launch.resultOf(memory) : launch.inputOf(memory);
    pair.titles = {earlier->name, "This run"};
    chooseEarlierSide(pair, *earlier);
  }
  for (const SnapshotPart part : {SnapshotPart::After, SnapshotPart::Before})
    if (const std::string why = snapshot.whyMissing(memory, part);
        !why.empty() && !(isInput && part == SnapshotPart::After))
      pair.remark = QString("It was not kept %1 the launch: %2.")
                        .arg(part == SnapshotPart::After ? "after" : "before", toQt(why));
  if (snapshot.memories[memory].history.isRaced)
    pair.remark = "Another command may have written it at the same time.";
  for (Side& side : pair.sides) side = {side.values.loaded(stop), side.earlier.loaded(stop)};
  return pair;
}

PairMarks::PairMarks(const ViewedPair& pair, const ValueType& type, const std::stop_token& stop) {
  const auto& [left, right] = pair.sides;
  if (pair.hasBoth())
    different = pair.kind == PairKind::BeforeAndAfter
                    ? findChanged(left.values, right.values, type, stop)
                    : findDiffering(left, right, type,
                                    {.inheritedError = pair.inheritedError, .stop = stop});
  nonFinite = {findNonFinite(left.values, type, stop), findNonFinite(right.values, type, stop)};
}

PairFigures::PairFigures(const ViewedPair& pair, const ValueType& type,
                         std::optional<std::size_t> component, const std::stop_token& stop) {
  for (std::size_t side = 0; side < statistics.size(); ++side)
    statistics[side] = statisticsOf(pair.sides[side].values, type, component, stop);
  const Statistics& main = statistics[statistics[pair.main()].finite != 0 ? pair.main() : 0];
  const bool hasFloats = component ? type.components[*component].isFloat()
                                   : std::ranges::any_of(type.components, &Component::isFloat);
  bins = {main.least, main.most, !hasFloats};
  for (std::size_t side = 0; side < counts.size(); ++side)
    counts[side] = histogramOf(pair.sides[side].values, type, component, bins, stop);
}

}  // namespace bufscope
