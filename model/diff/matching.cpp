#include "model/diff/matching.h"

#include <algorithm>
#include <array>

namespace bufscope {
namespace {

bool inSameFunction(const Identity& a, const Identity& b) {
  if (a.function != b.function) return false;
  if (!a.file.empty() && !b.file.empty()) return a.file == b.file;
  return !a.function.empty() || a.module == b.module;
}

bool haveSameText(const Identity& a, const Identity& b) {
  return !a.text.empty() && a.text == b.text;
}

bool shareBuffer(const Identity& a, const Identity& b) {
  return a.buffers == b.buffers || std::ranges::any_of(a.buffers, [&b](const std::string& name) {
           return b.buffers.contains(name);
         });
}

bool isUntouched(const Identity& a, const Identity& b) {
  return inSameFunction(a, b) && a.text == b.text && a.buffers == b.buffers;
}

bool hasSameNeighbours(const Identity& a, const Identity& b) {
  return isUntouched(a, b) && a.above == b.above && a.below == b.below;
}

bool hasOtherBuffers(const Identity& a, const Identity& b) {
  return inSameFunction(a, b) && haveSameText(a, b);
}

/// To another file or function, or one of those has a new name.
bool hasMoved(const Identity& a, const Identity& b) {
  return haveSameText(a, b) && shareBuffer(a, b) && (a.file == b.file || a.function == b.function);
}

/// Or is unknown on one side. A line that both versions have was not edited into the other one.
bool lineWasEdited(const Identity& a, const Identity& b) {
  const bool areTwoLines = !a.text.empty() && !b.text.empty() &&
                           (a.nearby.contains(b.text) || b.nearby.contains(a.text));
  return inSameFunction(a, b) && shareBuffer(a, b) && !areTwoLines;
}

/// Of a stripped program, whose file may have been given another name.
bool onlyBuffersAreKnown(const Identity& a, const Identity& b) {
  return (a.function.empty() || b.function.empty()) && (a.file.empty() || b.file.empty()) &&
         !a.buffers.empty() && a.buffers == b.buffers;
}

/// The surest first, so that a loose likeness never takes the partner of an exact one.
constexpr std::array kLikenesses{hasSameNeighbours, isUntouched,   hasOtherBuffers,
                                 hasMoved,          lineWasEdited, onlyBuffersAreKnown};

using Candidates = std::vector<std::pair<FindingId, const Identity*>>;

/// By rule and OpenCL function, each group in the order of the source.
std::map<std::pair<std::string, std::string>, Candidates> grouped(
    const std::map<FindingId, Identity>& identities) {
  std::map<std::pair<std::string, std::string>, Candidates> groups;
  for (const auto& [id, identity] : identities)
    groups[{identity.rule, identity.call}].emplace_back(id, &identity);
  for (auto& [key, group] : groups)
    std::ranges::sort(group, {}, [](const auto& each) { return each.second->position; });
  return groups;
}

}  // namespace

std::map<FindingId, FindingId> matchFindings(const std::map<FindingId, Identity>& before,
                                             const std::map<FindingId, Identity>& after) {
  std::map<FindingId, FindingId> pairs;
  auto unpaired = grouped(before);
  for (const auto& [key, later] : grouped(after)) {
    Candidates& earlier = unpaired[key];
    for (const auto areAlike : kLikenesses) {
      for (const auto& each : later) {
        if (pairs.contains(each.first)) continue;
        const auto partner = std::ranges::find_if(earlier, [&](const auto& candidate) {
          return areAlike(*candidate.second, *each.second);
        });
        if (partner == earlier.end()) continue;
        pairs[each.first] = partner->first;
        earlier.erase(partner);
      }
    }
  }
  return pairs;
}

}  // namespace bufscope
