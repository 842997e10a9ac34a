#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>

#include <array>
#include <optional>
#include <vector>

namespace bufscope::simulator {

/// The accesses to one byte that a later one may race with.
struct RaceCell {
  // Turns, from 1.
  std::uint32_t writer = 0;
  std::uint32_t reader = 0;
  std::uint16_t writtenAt = 0;
  std::uint16_t readAt : 15 = 0;
  std::uint16_t hasChanged : 1 = 0;
};

/// Knows which accesses are in no order. A turn is one work-item's run from a barrier to the next.
/// Any barrier orders a group, whatever its flags. A store that changes nothing races with nothing.
class RaceFinder {
 public:
  using Item = std::array<std::uint32_t, 3>;
  struct Rival {
    Item item{};
    const llvm::Instruction* instruction = nullptr;
    bool writes = false;
    bool isInGroup = false;
  };

  void beginGroup() { groupStart_ = phaseStart_ = turn() + 1; }
  void passBarrier() { phaseStart_ = turn() + 1; }
  void beginTurn(const Item& item) { items_.push_back(item); }

  /// A number for the instruction, to give to the next two.
  std::uint16_t placeOf(const llvm::Instruction& instruction);
  std::optional<Rival> load(RaceCell& cell, std::uint16_t place, bool isLocal) const;
  std::optional<Rival> store(RaceCell& cell, std::uint16_t place, bool isLocal, bool changes) const;

 private:
  std::uint32_t turn() const { return static_cast<std::uint32_t>(items_.size()); }
  bool isUnordered(std::uint32_t other, bool isLocal) const {
    return other != 0 && other != turn() &&
           (other >= phaseStart_ || (!isLocal && other < groupStart_));
  }
  Rival rivalOf(std::uint32_t other, std::uint16_t place, bool writes) const {
    return {items_[other - 1], places_[place], writes, other >= groupStart_};
  }

  std::vector<Item> items_;
  std::uint32_t groupStart_ = 1;
  std::uint32_t phaseStart_ = 1;
  std::vector<const llvm::Instruction*> places_{nullptr};
  llvm::DenseMap<const llvm::Instruction*, std::uint16_t> placeNumbers_;
};

}  // namespace bufscope::simulator
