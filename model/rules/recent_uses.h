#pragma once

#include <unordered_map>
#include <vector>

#include "model/track/objects.h"

namespace bufscope {

/// The uses of each memory object, and of those that share its storage, by commands that the host
/// does not know to be complete. Only those can be unordered with a command admitted later.
class RecentUses {
 public:
  struct Entry {
    CommandPtr command;
    const Use* use;
  };

  void add(const CommandPtr& command, const Use& use);
  /// For Observer::onComplete.
  void forget(const Command& completed);

  /// Visits, newest first on each queue, the uses of `memory`'s storage by commands that are not
  /// ordered with `command`, until `visit` gives true.
  template <typename Visit>
  void findUnordered(const Command& command, const Memory& memory, Visit visit) const {
    const auto found = byRoot_.find(&memory.root());
    if (found == byRoot_.end()) return;
    for (const Lane& lane : found->second) {
      std::size_t looks = lane.entries.size() - lane.first;
      for (auto entry = lane.entries.rbegin(); looks-- > 0; ++entry) {
        const Command& other = *entry->command;
        if (&other == &command) continue;
        if (other.followsWholeQueue && precedes(other, command)) break;
        if (!areOrdered(other, command) && visit(*entry)) return;
      }
    }
  }

 private:
  /// How far back one queue's uses of one object are searched. It bounds the cost of a command.
  static constexpr std::size_t kMaxLooks = 1024;

  struct Lane {
    const Queue* queue;
    /// Not a deque, which allocates much for the few that most lanes ever hold.
    std::vector<Entry> entries;
    std::size_t first = 0;  ///< Those before it have been let go.

    void dropFirst();
  };
  std::unordered_map<const Memory*, std::vector<Lane>> byRoot_;
};

}  // namespace bufscope
