#pragma once

#include <span>
#include <vector>

#include "capture/agent/base/rows.h"
#include "capture/agent/hashing/budget.h"

namespace bufscope::agent {

/// Hashes of host memory, block by block, of which any number may be known at a time. All ranges
/// are addresses, and stand for each block that they meet. Needs the memory lock.
///
/// Whatever the allowance, a comb of short pieces is hashed across the whole range, so that memory
/// which has been rewritten is never missed.
class Checksum {
 public:
  enum class State : std::uint8_t {
    Blank,
    Taken,       ///< Only the host can change it.
    WithKernel,  ///< A kernel may.
  };

  struct Difference {
    bool found() const { return changedBytes != 0; }

    std::vector<Range> changed;  ///< Runs, in order.
    std::vector<Range> same;
    std::size_t changedBytes = 0;
    std::size_t comparedBytes = 0;
    std::uint64_t since = UINT64_MAX;  ///< When all that changed was last seen unchanged.
    bool unreadable = false;
  };

  Checksum() = default;
  explicit Checksum(const Rows& rows);

  const Rows& rows() const { return rows_; }
  Range bounds() const { return rows_.bounds(); }
  /// `range`, widened or narrowed to whole blocks.
  Range blocksAround(Range range) const;
  Range blocksWithin(Range range) const;

  /// While a device may have written it unseen by the CPU's caches, they are passed over.
  void setBehindCaches(bool isBehind) { isBehindCaches_ = isBehind; }

  /// As BlockReader::Manner.
  void setStaysMapped(bool stays) { staysMapped_ = stays; }

  /// Fills blank blocks with what another checksum of the same bytes has hashed since then. The
  /// program must have had no turn in between.
  void adopt(const Checksum& other, std::uint64_t since);
  /// Hashes blank blocks outside `excluded`. Each pass that runs out goes on where the last did.
  /// False if some could not be read.
  bool take(Allowance allowance, std::span<const Range> excluded = {});
  /// The same without the comb, where a change is no mistake.
  bool takeBlocks(Allowance allowance, std::span<const Range> excluded = {});
  /// Hashes again the blocks that are in `state`, which are Taken from then on.
  Difference compare(Range range, Allowance allowance, State state = State::Taken);
  void change(Range range, State from, State to);
  void forget(Range range) {
    change(range, State::Taken, State::Blank);
    change(range, State::WithKernel, State::Blank);
  }

 private:
  struct Block {
    std::uint64_t hash = 0;
    std::uint64_t time = 0;
  };
  /// The comb's piece of one block.
  struct Tooth {
    std::size_t block = 0;
    std::uint64_t hash = 0;
    std::uint64_t time = 0;
  };

  void set(std::size_t block, std::optional<std::uint64_t> hash, std::uint64_t now);
  Range blocksOf(Range addresses) const;
  Range placesOf(Range blocks) const;
  /// Calls `visit(index, hash)` for wanted blocks while the allowance lasts. The hash is empty for
  /// one that cannot be read.
  template <typename Wanted, typename Visit>
  void hashSome(Range blocks, Allowance allowance, std::size_t& cursor, Wanted wanted, Visit visit);

  Range addressesOfTooth(std::size_t block) const;
  /// Hashes them afresh. False if they cannot be read.
  bool hashTeeth(std::span<Tooth> teeth) const;
  void takeComb(std::span<const Range> excluded);
  /// Gives the teeth in those blocks that have changed, as they were.
  std::vector<Tooth> compareComb(Range blocks, Difference& difference);

  Rows rows_;
  std::size_t blockSize_ = 1;
  std::vector<Block> blocks_;  ///< Empty until one is taken.
  std::vector<State> states_;  ///< Apart, since they are all looked at several times a frame.
  Range lastHashed_;           ///< The blocks that the last pass has hashed lie within this.
  std::vector<Tooth> comb_;    ///< By block.
  /// The fewest blocks that were compared at once, such as one frame of a ring.
  std::size_t finestRange_ = SIZE_MAX;
  std::size_t takeCursor_ = 0;
  std::size_t compareCursor_ = 0;
  bool isBehindCaches_ = false;
  bool staysMapped_ = false;
};

/// One hash of those places, wherever the rows lie. Empty if they cannot be read. The caller lifts
/// any guards, and spends the time.
std::optional<std::uint64_t> hashOf(const Rows& rows, Range places);

}  // namespace bufscope::agent
