// Which line of a path is to blame: the one at which the paths that went wrong part from those that
// went right through the same call.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "model/track/call_paths.h"

namespace bufscope {

class Blame {
 public:
  /// `wrong` are outermost nodes. A path for which `ranCorrectly` is false has no say.
  Blame(std::set<const PathNode*> wrong, std::function<bool(const PathNode&)> ranCorrectly);

  /// The innermost node of a wrong path that only wrong paths go through.
  const PathNode& nodeFor(const PathNode& path) const;

 private:
  /// So many mistakes of one kind through one helper are likelier to be the helper's.
  static constexpr std::size_t kTooMany = 10;

  struct Tally {
    std::size_t wrong = 0;
    std::size_t right = 0;
    std::size_t findings = 0;
    bool isToBlame = false;
  };

  const Tally& count(const PathNode& node);

  std::set<const PathNode*> wrong_;
  std::function<bool(const PathNode&)> ranCorrectly_;
  std::map<const PathNode*, Tally> tallies_;
};

/// The outermost node that both paths go through, or null.
const PathNode* lastShared(const PathNode& one, const PathNode& other);

/// How many of the callers of `one`, from the outermost on, `other` has too.
std::size_t sharedCallers(const PathNode& one, const PathNode& other);

/// Whether `path` goes through the function of `node`, by way of another line.
bool liesWithin(const PathNode& path, const PathNode& node);

}  // namespace bufscope
