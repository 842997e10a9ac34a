#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <functional>
#include <map>

#include "model/compiler/expressions.h"

namespace bufscope {

/// When a kernel's blocks run, and what its values are, as expressions. For one work-item they
/// describe the first iteration of the loops around the block.
class Conditions {
 public:
  /// Its loops are in simplified and closed form.
  Conditions(llvm::Function& kernel, Expressions& nodes);

  NodeId runs(const llvm::BasicBlock* block) const;
  NodeId isTaken(const llvm::BasicBlock* from, const llvm::BasicBlock* to);
  NodeId valueOf(const llvm::Value* value);
  /// What `of` says of the value that comes in. `bits` is the width of its answers.
  NodeId merge(const llvm::PHINode& phi, unsigned bits,
               const std::function<NodeId(const llvm::Value*)>& of);

  const llvm::DominatorTree& dominators() const { return dominators_; }
  const llvm::LoopInfo& loops() const { return loops_; }

 private:
  NodeId findCondition(const llvm::BasicBlock* block);
  bool alwaysFollows(const llvm::BasicBlock* block, const llvm::BasicBlock* earlier) const;
  NodeId branches(const llvm::BasicBlock* from, const llvm::BasicBlock* to);
  NodeId translate(const llvm::Value* value, unsigned bits);
  NodeId comparison(const llvm::CmpInst& compare);
  NodeId builtin(const llvm::CallBase& call, unsigned bits);
  NodeId partOfArgument(const llvm::Instruction& instruction, unsigned bits);
  unsigned bitsOf(llvm::Type* type) const;

  Expressions& nodes_;
  const llvm::DataLayout& layout_;
  llvm::DominatorTree dominators_;
  llvm::PostDominatorTree postDominators_;
  llvm::LoopInfo loops_;
  bool isIrreducible_ = false;
  std::map<const llvm::BasicBlock*, NodeId> blocks_;
  std::map<const llvm::Value*, NodeId> values_;
  unsigned depth_ = 0;
};

}  // namespace bufscope
