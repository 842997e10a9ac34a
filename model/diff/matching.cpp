#include "model/diff/matching.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "model/symbols/user_frame.h"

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

/// Of a program without source, whose buffers are named after parameters that one run lacks.
bool isAtSameAddress(const Identity& a, const Identity& b) {
  return inSameFunction(a, b) && a.text == b.text && a.module == b.module && a.offset == b.offset;
}

/// The surest first, so that a loose likeness never takes the partner of an exact one.
constexpr std::array kLikenesses{hasSameNeighbours, isUntouched,         hasOtherBuffers, hasMoved,
                                 lineWasEdited,     onlyBuffersAreKnown, isAtSameAddress};

/// One way into a mistake. Its blame may lie at another depth in the other session, since that
/// depends on what the helper's other callers did.
class Path {
 public:
  /// `own` is `whole` or one of its callers.
  Path(const Report& report, const Finding& whole, const Finding& own)
      : report_(&report),
        whole_(&whole),
        own_(&own),
        frames_(findUserPath(report.session.stack(own.stack).frames)),
        blamed_(depthOf(whole)),
        depth_(whole.callersDiffer ? depthOf(own) : blamed_) {}

  const Finding& finding() const { return *own_; }
  const Identity& identity() const { return report_->identities.at(own_->id); }
  std::size_t depth() const { return depth_; }
  bool reaches(std::size_t depth) const { return depth < frames_.size(); }

  const Identity& at(std::size_t depth) {
    if (depth == blamed_) return report_->identities.at(whole_->id);
    const auto [known, isNew] = identities_.try_emplace(depth);
    if (isNew)
      known->second = identityAt(report_->session, *own_, frames_[depth], report_->buffers);
    return known->second;
  }

  /// The same for the paths of one session that are one mistake at that depth.
  using Key = std::pair<FindingId, std::vector<FrameKey>>;
  Key keyAt(std::size_t depth) const {
    Key key{whole_->id, {}};
    for (std::size_t level = blamed_ + 1; level <= depth && reaches(level); ++level)
      key.second.push_back(keyOf(report_->session.stack(own_->stack).frames[frames_[level]]));
    return key;
  }

 private:
  std::size_t depthOf(const Finding& finding) const {
    const Stack& stack = report_->session.stack(finding.stack);
    const std::vector<std::size_t> path = findUserPath(stack.frames);
    const auto depth =
        static_cast<std::size_t>(std::ranges::find(path, stack.userFrame) - path.begin());
    return depth < path.size() && reaches(depth) ? depth : 0;
  }

  const Report* report_;
  const Finding* whole_;
  const Finding* own_;
  std::vector<std::size_t> frames_;
  std::size_t blamed_;
  std::size_t depth_;
  std::map<std::size_t, Identity> identities_;
};

/// A warm cache makes the same program by another function.
std::string kindOfCall(const std::string& function) {
  return function.starts_with("clCreateProgramWith") ? "clCreateProgram" : function;
}

/// By rule and OpenCL function, each group in the order of the source.
std::map<std::pair<std::string, std::string>, std::vector<Path>> pathsOf(const Report& report) {
  std::map<std::pair<std::string, std::string>, std::vector<Path>> groups;
  const auto add = [&](const Finding& whole) {
    for (const Finding& own : whole.callers.empty() ? std::span(&whole, 1) : whole.callers)
      groups[{own.rule, kindOfCall(report.identities.at(own.id).call)}].emplace_back(report, whole,
                                                                                     own);
  };
  std::ranges::for_each(report.findings, add);
  std::ranges::for_each(report.suppressed, add, &SuppressedFinding::finding);
  for (auto& [key, group] : groups)
    std::ranges::sort(group, {}, [](const Path& path) { return path.identity().position; });
  return groups;
}

using Likeness = bool (*)(const Identity&, const Identity&);

/// The depth at which each shows the likeness, if they do.
std::optional<std::pair<std::size_t, std::size_t>> whereAlike(Path& a, Path& b, Likeness areAlike) {
  if (areAlike(a.at(a.depth()), b.at(b.depth()))) return std::pair(a.depth(), b.depth());
  const std::size_t depth = std::max(a.depth(), b.depth());
  if (a.depth() == b.depth() || !a.reaches(depth) || !b.reaches(depth) ||
      a.at(depth).helper != b.at(depth).helper || !areAlike(a.at(depth), b.at(depth)))
    return std::nullopt;
  return std::pair(depth, depth);
}

}  // namespace

Matches matchFindings(const Report& before, const Report& after) {
  Matches matches;
  auto earlier = pathsOf(before);
  std::map<Path::Key, Path::Key> partners;
  for (auto& [kind, later] : pathsOf(after)) {
    std::vector<Path>& candidates = earlier[kind];
    for (const Likeness areAlike : kLikenesses) {
      for (Path& path : later) {
        for (Path& candidate : candidates) {
          if (matches.known.contains(path.finding().id)) break;
          const auto depths = whereAlike(candidate, path, areAlike);
          if (!depths) continue;
          const Path::Key key = path.keyAt(depths->second);
          const Path::Key partner = candidate.keyAt(depths->first);
          if (partners.try_emplace(partner, key).first->second != key) continue;
          matches.known[path.finding().id] = candidate.finding().severity;
          for (const Path& each : candidates)
            if (each.keyAt(depths->first) == partner) matches.remaining.insert(each.finding().id);
        }
      }
    }
  }
  return matches;
}

}  // namespace bufscope
