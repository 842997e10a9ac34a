#include "model/diff/launch_pair.h"

#include <algorithm>

namespace bufscope {
namespace {

using wire::SnapshotPart;

/// By the parameter's name, since an edit may have added or moved some.
std::optional<std::size_t> counterpartOf(const SnapshotInfo& before, const SnapshotInfo& after,
                                         std::size_t memory) {
  const auto parameter = after.parameterOf(memory);
  const bool isAlike = before.kept.arguments.size() == after.kept.arguments.size();
  if (!parameter)
    return isAlike && memory < before.memories.size() && !before.parameterOf(memory)
               ? std::optional(memory)
               : std::nullopt;
  std::size_t index = 0;
  while (index < before.kept.arguments.size() &&
         before.parameterName(index) != after.parameterName(*parameter))
    ++index;
  if (index == before.kept.arguments.size() && !isAlike) return std::nullopt;
  const wire::KeptArgument& argument =
      before.kept.arguments[index < before.kept.arguments.size() ? index : *parameter];
  if (argument.kind != wire::KeptArgument::Kind::Memory) return std::nullopt;
  return argument.memory;
}

/// The memory's index and the offset in it.
std::optional<std::pair<std::size_t, std::uint64_t>> targetOf(const SnapshotInfo& snapshot,
                                                              std::uint64_t pointer) {
  for (std::size_t index = 0; index < snapshot.memories.size(); ++index)
    if (const wire::KeptMemory& memory = snapshot.kept.memories[index];
        memory.address != 0 && pointer - memory.address <= memory.size)
      return std::pair(index, pointer - memory.address);
  return std::nullopt;
}

bool changesPast(const Side& side, std::uint64_t size) {
  return side.values.size() > size &&
         compare({.start = size}, {side.earlier}, {side.values}, {.stopsAtFirst = true}).first;
}

/// Empty if it can be compared.
std::string obstacleTo(const SnapshotInfo& before, const SnapshotInfo& after,
                       const MemoryPair& pair) {
  if (!pair.isComparable) return "a buffer has another type, or an image another shape";
  for (const auto& [snapshot, memory] : {std::pair(&before, pair.before), {&after, pair.after}}) {
    for (const SnapshotPart part : {SnapshotPart::Before, SnapshotPart::After})
      if (const std::string why = snapshot->whyMissing(memory, part); !why.empty())
        return "a buffer of " + after.kernel + " was not kept: " + why;
    const SnapshotMemory& kept = snapshot->memories[memory];
    if (kept.history.isRaced && kept.before != kept.after)
      return "another command may have written a buffer at the same time";
  }
  return "";
}

}  // namespace

Side RunLaunch::resultOf(std::size_t memory) const {
  return {{session, snapshot, memory, SnapshotPart::After},
          {session, snapshot, memory, SnapshotPart::Before}};
}

Side RunLaunch::inputOf(std::size_t memory) const {
  return {{session, snapshot, memory, SnapshotPart::Before}};
}

DifferingNumber::DifferingNumber(const SnapshotInfo& snapshot, std::size_t memory,
                                 const ValueType& valueType, const Difference& pair)
    : buffer(snapshot.memories[memory].buffer),
      name(snapshot.memories[memory].name),
      type(valueType.name),
      element(elementText(snapshot.kept.memories[memory], valueType, pair.index, pair.component)),
      index(pair.index),
      component(valueType.components[pair.component]),
      before(pair.left),
      after(pair.right) {}

std::vector<MemoryPair> pairMemories(const SnapshotInfo& before, const SnapshotInfo& after) {
  std::vector<MemoryPair> pairs;
  for (std::size_t memory = 0; memory < after.memories.size(); ++memory) {
    const auto other = counterpartOf(before, after, memory);
    if (!other) continue;
    const ValueType earlier = typeOf(before, *other);
    const ValueType later = typeOf(after, memory);
    // A run with a warm kernel cache may not know the type.
    const bool isSameType = !earlier.isKnown || !later.isKnown ||
                            (earlier.size == later.size && earlier.start == later.start &&
                             earlier.components == later.components);
    pairs.push_back(
        {*other, memory, later.isKnown ? later : earlier,
         isSameType && before.kept.memories[*other].extent == after.kept.memories[memory].extent});
  }
  return pairs;
}

bool isNoPointer(const SnapshotInfo& before, const SnapshotInfo& after, const ValueType& type,
                 const Difference& pair) {
  if (type.components[pair.component].isFloat()) return true;
  const auto target = targetOf(before, pair.left);
  return !target || target != targetOf(after, pair.right);
}

bool addResults(ContentsDiff& diff, const SnapshotInfo& before, const SnapshotInfo& after,
                const std::function<std::pair<Side, Side>(const MemoryPair&)>& sidesOf,
                KnownErrors& errors, const std::stop_token& stop) {
  // A filter adds up the errors of several inputs, and a derivative keeps them in a small result.
  constexpr double kGain = 16;
  double inherited = 0;
  for (std::size_t memory = 0; memory < after.memories.size(); ++memory)
    if (after.memories[memory].history.reading != Likelihood::Never)
      inherited = std::max(inherited, kGain * errors[after.kept.memories[memory].storage]);
  ComparedLaunch compared{.launch = after, .earlierCall = before.call, .inheritedError = inherited};
  std::optional<Divergence> divergence;
  std::set<std::string> obstacles;
  bool comparedAny = false;
  const std::vector<MemoryPair> pairs = pairMemories(before, after);
  if (pairs.size() < after.memories.size()) obstacles.insert("only one run has one of its buffers");
  for (const MemoryPair& pair : pairs) {
    if (before.kept.memories[pair.before].isDeclaredInput ||
        after.kept.memories[pair.after].isDeclaredInput)
      continue;
    if (const std::string obstacle = obstacleTo(before, after, pair); !obstacle.empty()) {
      obstacles.insert(obstacle);
      continue;
    }
    const auto [left, right] = sidesOf(pair);
    const Comparison result = compare(
        pair.type, left, right,
        {.tolerance = diff.tolerance,
         .counts =
             [&](const Difference& each) { return isNoPointer(before, after, pair.type, each); },
         .inheritedError = inherited,
         .stop = stop});
    double& known = errors[after.kept.memories[pair.after].storage];
    if (!result.first) known = std::max(known, result.largestDistance);
    comparedAny = true;
    if (changesPast(left, right.values.size()) || changesPast(right, left.values.size()))
      obstacles.insert(after.kernel + " writes more of a buffer than the other run has");
    compared.error = std::max(compared.error, result.largestError);
    compared.differing += result.differing;
    if (!result.first || divergence) continue;
    divergence = {after,
                  before.call,
                  pair.after,
                  {after, pair.after, pair.type, *result.first},
                  result.differing,
                  pair.type.countIn(std::min(left.values.size(), right.values.size())),
                  result.largestError};
    if (!pair.type.isKnown)
      divergence->notes.emplace_back(
          "The buffer's type is unknown, so it is compared byte by byte, with no tolerance.");
  }
  for (const std::string& obstacle : obstacles) diff.passOver(obstacle);
  compared.isWhole = obstacles.empty();
  if (comparedAny || obstacles.empty()) diff.launches.push_back(std::move(compared));
  if (!divergence || diff.divergence) return false;
  diff.divergence = std::move(divergence);
  return true;
}

}  // namespace bufscope
