#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <functional>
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
  /// Which uses can conflict.
  struct Wanted {
    bool writersOnly = false;
    std::uint64_t begin = 0;
    std::uint64_t end = UINT64_MAX;
  };

  explicit RecentUses(UnjudgedTally& unjudged) : unjudged_(unjudged) {}

  /// When the command is admitted.
  void add(const CommandPtr& command, const Use& use);
  /// For Observer::onComplete.
  void forget(const Command& completed);

  /// Visits the wanted uses of `memory`'s storage by commands that are not ordered with `command`,
  /// newer ones first, until `visit` gives true.
  void findUnordered(const Command& command, const Memory& memory, Wanted wanted,
                     const std::function<bool(const Entry&)>& visit);

 private:
  /// The bytes that some entries use and write, so that a search can pass over them together.
  struct Extent {
    void add(const Use& use);
    bool has(const Wanted& wanted) const;

    std::array<std::uint64_t, 2> begins{UINT64_MAX, UINT64_MAX};  ///< Of all, and of writers.
    std::array<std::uint64_t, 2> ends{};
  };
  /// Uses in the order of their admission. In a chain each follows the one before, so a search ends
  /// at the first that is ordered.
  struct Group {
    void push(Entry entry);
    void dropComplete();
    /// How many entries before `end` hold nothing that is wanted.
    std::size_t skippable(std::size_t end, const Wanted& wanted) const;

    bool isChain = true;
    std::vector<Entry> entries;
    std::size_t first = 0;  ///< Those before it have been let go.
    std::size_t sweepAt = 64;
    std::array<std::vector<Extent>, 3> extents;  ///< For each 16, 256 and 4,096 entries.
  };

  using Groups = absl::InlinedVector<std::unique_ptr<Group>, 1>;

  UnjudgedTally& unjudged_;
  absl::flat_hash_map<const Memory*, Groups> byRoot_;
  std::vector<std::unique_ptr<Group>> spare_;  ///< Empty ones, for their memory.
  /// Each search adds to it and each look takes from it, which bounds the cost of a command.
  std::int64_t credit_ = std::int64_t{1} << 25;
};

}  // namespace bufscope
