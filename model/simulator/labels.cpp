#include "model/simulator/labels.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include "model/compiler/builtins.h"

namespace bufscope::simulator {
namespace {

using llvm::Instruction;

Label derived(Label label) { return label != 0 ? label | kDerived : 0; }

std::string_view calleeOf(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr ? builtinNameOf(*call) : std::string_view();
}

/// The operand that it stores, if it has just one.
const llvm::Value* storedOperand(const Instruction& instruction) {
  const std::string_view name = calleeOf(instruction);
  if (llvm::isa<llvm::StoreInst>(instruction) || name.starts_with("vstore"))
    return instruction.getOperand(0);
  return name.starts_with("write_image") ? instruction.getOperand(2) : nullptr;
}

/// Of one lane, among so many.
Label laneOf(llvm::ArrayRef<Label> labels, std::size_t lane, std::size_t lanes) {
  const std::size_t size = labels.size() / lanes;
  return unionOf(labels.slice(lane * size, size));
}

}  // namespace

Label unionOf(llvm::ArrayRef<Label> labels) {
  Label all = 0;
  for (const Label label : labels) all |= label;
  return all;
}

/// The labels of one instruction's result.
class ItemLabels::Step {
 public:
  Step(const ItemLabels& labels, const oclgrind::WorkItem& item, const Instruction& instruction)
      : labels_(labels), item_(item), instruction_(instruction) {
    std::tie(size_, lanes_) = oclgrind::getValueSize(&instruction);
    result_.resize(size_ * lanes_);
  }

  Labels ofLoad(llvm::ArrayRef<Label> loaded) {
    if (calleeOf(instruction_).starts_with("read_image")) {
      // A filter may give a neighbour no weight.
      if (llvm::count(loaded, 0) == 0) std::ranges::fill(result_, unionOf(loaded));
    } else if (loaded.size() == result_.size()) {
      result_.assign(loaded.begin(), loaded.end());
    } else {
      for (std::size_t lane = 0; lane < lanes_; ++lane) mark(lane, laneOf(loaded, lane, lanes_));
    }
    Label address = 0;
    for (const llvm::Value* operand : instruction_.operands())
      address |= derived(unionOf(labels_.of(operand)));
    for (Label& label : result_) label |= address;
    return result_;
  }

  Labels ofOperation() {
    const unsigned opcode = instruction_.getOpcode();
    const std::string_view name = calleeOf(instruction_);
    if (opcode == Instruction::BitCast || opcode == Instruction::Freeze)
      copy(0, 0, 0, result_.size());
    else if (opcode == Instruction::Trunc || opcode == Instruction::ZExt)
      resize();
    else if (opcode == Instruction::ExtractElement)
      copy(0, 0, valueOf(1, 0) * size_, size_);
    else if (opcode == Instruction::InsertElement)
      insert();
    else if (opcode == Instruction::ShuffleVector)
      shuffle();
    else if (opcode == Instruction::Select)
      select(0, 1, 2);
    else if (name == "select")
      select(2, 1, 0);
    else if (instruction_.isBitwiseLogicOp())
      mask();
    else if (instruction_.isLogicalShift() && operand(1).empty())
      shift();
    else if (!name.starts_with("shuffle") && name != "bitselect" &&
             opcode != Instruction::ExtractValue && opcode != Instruction::InsertValue)
      compute();
    return result_;
  }

 private:
  llvm::ArrayRef<Label> operand(unsigned index) const {
    return labels_.of(instruction_.getOperand(index));
  }
  std::size_t lanesOf(unsigned index) const {
    return oclgrind::getValueSize(instruction_.getOperand(index)).second;
  }
  std::uint64_t valueOf(unsigned index, std::size_t lane) const {
    return item_.getOperand(instruction_.getOperand(index)).getUInt(lane);
  }
  void mark(std::size_t lane, Label label) {
    for (std::size_t byte = 0; byte < size_; ++byte) result_[lane * size_ + byte] |= label;
  }
  void copy(std::size_t to, unsigned index, std::size_t from, std::size_t count) {
    const llvm::ArrayRef<Label> source = operand(index);
    for (std::size_t byte = 0; byte < count && to + byte < result_.size(); ++byte)
      result_[to + byte] = from + byte < source.size() ? source[from + byte] : 0;
  }

  void resize() {
    const std::size_t before = operand(0).size() / lanes_;
    for (std::size_t lane = 0; lane < lanes_; ++lane)
      copy(lane * size_, 0, lane * before, std::min(size_, before));
  }

  void insert() {
    copy(0, 0, 0, result_.size());
    copy(valueOf(2, 0) * size_, 1, 0, size_);
  }

  void shuffle() {
    const llvm::ArrayRef<int> order =
        llvm::cast<llvm::ShuffleVectorInst>(instruction_).getShuffleMask();
    const std::size_t given = lanesOf(0);
    for (std::size_t lane = 0; lane < lanes_; ++lane)
      if (order[lane] >= 0)
        copy(lane * size_, order[lane] / given, order[lane] % given * size_, size_);
  }

  void select(unsigned condition, unsigned ifTrue, unsigned ifFalse) {
    const oclgrind::TypedValue choices = item_.getOperand(instruction_.getOperand(condition));
    const bool testsSign = condition != 0 && choices.num > 1;
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      const std::size_t own = choices.num > 1 ? lane : 0;
      const bool isTrue = testsSign ? choices.getSInt(own) < 0 : choices.getUInt(own) != 0;
      copy(lane * size_, isTrue ? ifTrue : ifFalse, lane * size_, size_);
      mark(lane, computed(laneOf(operand(condition), own, choices.num)));
    }
  }

  void mask() {
    const unsigned opcode = instruction_.getOpcode();
    const int decisive = opcode == Instruction::And  ? 0
                         : opcode == Instruction::Or ? UINT8_MAX
                                                     : -1;
    for (const unsigned index : {0U, 1U}) {
      const llvm::ArrayRef<Label> own = operand(index);
      const llvm::ArrayRef<Label> other = operand(1 - index);
      const unsigned char* bits = item_.getOperand(instruction_.getOperand(1 - index)).data;
      for (std::size_t byte = 0; byte < own.size(); ++byte)
        if (bits[byte] != decisive || (!other.empty() && other[byte] != 0))
          result_[byte] |= (own[byte] & kAlone) != 0 ? derived(own[byte]) : own[byte];
    }
  }

  void shift() {
    const llvm::ArrayRef<Label> given = operand(0);
    const bool isLeft = instruction_.getOpcode() == Instruction::Shl;
    for (std::size_t index = 0; index < given.size(); ++index) {
      const std::size_t lane = index / size_;
      const std::uint64_t bits = valueOf(1, lane) % (8 * size_);
      for (const std::uint64_t bytes : {bits / 8, (bits + 7) / 8})
        if (const std::size_t to = index % size_ + (isLeft ? bytes : -bytes); to < size_)
          result_[lane * size_ + to] |= given[index];
    }
  }

  /// A vector's spare lane goes through arithmetic with the others, and stays padding.
  Label computed(Label label) const {
    return lanes_ == 1 || (label & kAlone) != 0 ? derived(label) : label;
  }

  void compute() {
    const bool isProduct = instruction_.getOpcode() == Instruction::Mul;
    for (unsigned index = 0; index < instruction_.getNumOperands(); ++index) {
      const llvm::ArrayRef<Label> given = operand(index);
      if (given.empty()) continue;
      const bool isByLane = lanesOf(index) == lanes_;
      for (std::size_t lane = 0; lane < lanes_; ++lane)
        if (!isProduct || !operand(1 - index).empty() || valueOf(1 - index, lane) != 0)
          mark(lane, isByLane ? computed(laneOf(given, lane, lanes_)) : derived(unionOf(given)));
    }
  }

  const ItemLabels& labels_;
  const oclgrind::WorkItem& item_;
  const Instruction& instruction_;
  std::size_t size_ = 0;
  std::size_t lanes_ = 0;
  Labels result_;
};

llvm::ArrayRef<Label> ItemLabels::of(const llvm::Value* value) const {
  const auto found = values_.find(value);
  return found != values_.end() ? llvm::ArrayRef<Label>(found->second) : llvm::ArrayRef<Label>();
}

void ItemLabels::set(const llvm::Value* value, Labels labels) {
  if (unionOf(labels) == 0)
    values_.erase(value);
  else
    values_[value] = std::move(labels);
}

Label ItemLabels::contextOf(const Instruction& instruction) const {
  Label all = 0;
  for (const Branch& branch : branches_) all |= branch.label;
  const llvm::Value* value = storedOperand(instruction);
  for (const llvm::Value* operand : instruction.operands())
    if (operand != value) all |= unionOf(of(operand));
  return derived(all);
}

Labels ItemLabels::stored(const Instruction& instruction, std::size_t size,
                          llvm::ArrayRef<Label> loaded) const {
  const std::string_view name = calleeOf(instruction);
  Labels labels(size);
  if (const llvm::Value* value = storedOperand(instruction)) {
    const llvm::ArrayRef<Label> given = of(value);
    const std::size_t lanes = oclgrind::getValueSize(value).second;
    // An image's format may leave out any channel but the first.
    const bool isPixel = name.starts_with("write_image");
    for (std::size_t byte = 0; byte < size && !given.empty(); ++byte)
      labels[byte] = !isPixel && given.size() == size
                         ? given[byte]
                         : laneOf(given, isPixel ? 0 : byte * lanes / size, lanes);
  } else if (llvm::isa<llvm::MemTransferInst>(instruction)) {
    if (loaded.size() == size) labels.assign(loaded.begin(), loaded.end());
  } else if (!name.ends_with("_xchg")) {
    std::ranges::fill(labels, derived(unionOf(loaded)));
  }
  const Label context = contextOf(instruction);
  for (Label& label : labels) label |= context;
  return labels;
}

Label ItemLabels::followTerminator(const oclgrind::WorkItem& item, const Instruction& instruction,
                                   const llvm::PostDominatorTree& joins) {
  const Label condition =
      instruction.getNumSuccessors() > 1 ? unionOf(of(instruction.getOperand(0))) : 0;
  if (condition != 0) {
    const auto* node = joins.getNode(instruction.getParent());
    const llvm::BasicBlock* join =
        node != nullptr && node->getIDom() != nullptr ? node->getIDom()->getBlock() : nullptr;
    if (branches_.empty() || branches_.back().join != join) branches_.push_back({join, 0});
    branches_.back().label |= condition;
  }
  joined_ = 0;
  llvm::erase_if(branches_, [&](const Branch& branch) {
    const bool hasJoined = branch.join == item.getCurrentBlock();
    if (hasJoined) joined_ |= derived(branch.label);
    return hasJoined;
  });
  return condition;
}

Label ItemLabels::follow(const oclgrind::WorkItem& item, const Instruction& instruction,
                         llvm::ArrayRef<Label> loaded, const llvm::PostDominatorTree& joins) {
  // A block's phis all take their values from before the first of them.
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    const llvm::ArrayRef<Label> given = of(phi->getIncomingValueForBlock(item.getPreviousBlock()));
    const auto [size, lanes] = oclgrind::getValueSize(phi);
    Labels labels(given.begin(), given.end());
    labels.resize(std::size_t{size} * lanes);
    for (Label& label : labels) label |= joined_;
    phis_.emplace_back(phi, std::move(labels));
    if (llvm::isa<llvm::PHINode>(phi->getNextNode())) return 0;
    for (auto& [value, each] : phis_) set(value, std::move(each));
    phis_.clear();
    joined_ = 0;
    return 0;
  }
  if (instruction.isTerminator()) return followTerminator(item, instruction, joins);
  if (instruction.getType()->isVoidTy()) return 0;
  const auto isLabelled = [this](const llvm::Value* operand) { return !of(operand).empty(); };
  if (unionOf(loaded) == 0 && llvm::none_of(instruction.operand_values(), isLabelled)) {
    values_.erase(&instruction);
    return 0;
  }
  Step step(*this, item, instruction);
  set(&instruction, loaded.empty() ? step.ofOperation() : step.ofLoad(loaded));
  return 0;
}

}  // namespace bufscope::simulator
