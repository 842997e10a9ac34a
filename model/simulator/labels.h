#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/PostDominators.h>

#include "model/kernels/trace.h"
#include "model/simulator/oclgrind.h"

namespace bufscope::simulator {

/// Says of one byte that its value is undefined, and why. The low bits are the request's sets.
using Label = std::uint32_t;
using Labels = llvm::SmallVector<Label, 16>;

inline constexpr Label kAnySet = (Label{1} << kMostUndefinedSets) - 1;
/// No defined byte was loaded with it, so it is not the padding of a struct or a vector.
inline constexpr Label kAlone = Label{1} << 28;
/// More than a copy of padding.
inline constexpr Label kDerived = Label{1} << 29;
/// From a load out of bounds.
inline constexpr Label kOutside = Label{1} << 30;

Label unionOf(llvm::ArrayRef<Label> labels);

/// Follows undefined bytes through one work-item's values. Where it cannot tell, a byte is defined.
class ItemLabels {
 public:
  bool isClean() const {
    return values_.empty() && branches_.empty() && phis_.empty() && joined_ == 0;
  }

  /// What decides where the instruction loads or stores, and whether it does.
  Label contextOf(const llvm::Instruction& instruction) const;
  /// Of the bytes that it stores, after it has loaded these.
  Labels stored(const llvm::Instruction& instruction, std::size_t size,
                llvm::ArrayRef<Label> loaded) const;
  /// After it has run. Gives the label of a branch's condition.
  Label follow(const oclgrind::WorkItem& item, const llvm::Instruction& instruction,
               llvm::ArrayRef<Label> loaded, const llvm::PostDominatorTree& joins);

  llvm::DenseMap<std::uint64_t, Label> privateBytes;

 private:
  class Step;
  struct Branch {
    const llvm::BasicBlock* join;
    Label label;
  };

  /// Empty if it is defined.
  llvm::ArrayRef<Label> of(const llvm::Value* value) const;
  void set(const llvm::Value* value, Labels labels);
  Label followTerminator(const oclgrind::WorkItem& item, const llvm::Instruction& instruction,
                         const llvm::PostDominatorTree& joins);

  llvm::DenseMap<const llvm::Value*, Labels> values_;
  llvm::SmallVector<Branch, 2> branches_;  ///< On undefined values, until their ways join again.
  Label joined_ = 0;                       ///< Of those that join at this block.
  std::vector<std::pair<const llvm::Value*, Labels>> phis_;
};

}  // namespace bufscope::simulator
