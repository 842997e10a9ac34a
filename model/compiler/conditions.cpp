#include "model/compiler/conditions.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <set>

#include "model/compiler/builtins.h"

namespace bufscope {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

std::optional<Op> opOf(unsigned opcode) {
  switch (opcode) {
    // clang-format off
    case Instruction::Add: return Op::Add;
    case Instruction::Sub: return Op::Subtract;
    case Instruction::Mul: return Op::Multiply;
    case Instruction::UDiv: return Op::Divide;
    case Instruction::SDiv: return Op::SignedDivide;
    case Instruction::URem: return Op::Remainder;
    case Instruction::SRem: return Op::SignedRemainder;
    case Instruction::Shl: return Op::ShiftLeft;
    case Instruction::LShr: return Op::ShiftRight;
    case Instruction::AShr: return Op::SignedShiftRight;
    case Instruction::And: return Op::And;
    case Instruction::Or: return Op::Or;
    case Instruction::Xor: return Op::Xor;
    case Instruction::Trunc:
    case Instruction::ZExt: return Op::Truncate;
    case Instruction::SExt: return Op::SignExtend;
    case Instruction::FPExt: return Op::FloatExtend;
    default: return std::nullopt;
      // clang-format on
  }
}

/// Whether a struct that is passed by value keeps the launch's bytes.
bool isOnlyRead(const llvm::Value* pointer) {
  return std::all_of(pointer->user_begin(), pointer->user_end(), [](const llvm::User* user) {
    return isa<llvm::LoadInst>(user) ||
           (isa<llvm::GetElementPtrInst, llvm::BitCastInst, llvm::AddrSpaceCastInst>(user) &&
            isOnlyRead(user));
  });
}

}  // namespace

Conditions::Conditions(llvm::Function& kernel, Expressions& nodes)
    : nodes_(nodes),
      layout_(kernel.getParent()->getDataLayout()),
      dominators_(kernel),
      postDominators_(kernel),
      loops_(dominators_) {
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&kernel);
  isIrreducible_ = llvm::containsIrreducibleCFG<const BasicBlock*>(order, loops_);
  for (const BasicBlock* block : order) {
    const NodeId condition = findCondition(block);
    blocks_[block] = condition;
  }
}

NodeId Conditions::runs(const BasicBlock* block) const {
  const auto found = blocks_.find(block);
  return found != blocks_.end() ? found->second : kFalse;
}

/// In the same iteration of the loops around `block`.
bool Conditions::alwaysFollows(const BasicBlock* block, const BasicBlock* earlier) const {
  if (!postDominators_.dominates(block, earlier)) return false;
  if (loops_.getLoopFor(block) == nullptr) return true;
  std::set<const BasicBlock*> seen{block};
  for (std::vector<const BasicBlock*> open{earlier}; !open.empty();) {
    const BasicBlock* from = open.back();
    open.pop_back();
    for (const BasicBlock* next : llvm::successors(from)) {
      if (next != block && loops_.isLoopHeader(next) && loops_.getLoopFor(next)->contains(block))
        return false;
      if (seen.insert(next).second) open.push_back(next);
    }
  }
  return true;
}

NodeId Conditions::findCondition(const BasicBlock* block) {
  const auto* dominator = dominators_.getNode(block)->getIDom();
  if (dominator == nullptr) return kTrue;
  if (isIrreducible_) return kPerhaps;
  while (const llvm::Loop* loop = loops_.getLoopFor(dominator->getBlock())) {
    if (loop->contains(block)) break;
    dominator = dominators_.getNode(loop->getHeader())->getIDom();
  }
  if (alwaysFollows(block, dominator->getBlock())) return runs(dominator->getBlock());
  NodeId condition = kFalse;
  for (const BasicBlock* from : llvm::predecessors(block))
    if (!dominators_.dominates(block, from))
      condition = nodes_.either(condition, isTaken(from, block));
  return condition;
}

NodeId Conditions::branches(const BasicBlock* from, const BasicBlock* to) {
  const Instruction* end = from->getTerminator();
  if (from->getUniqueSuccessor() == to) return kTrue;
  if (const auto* branch = dyn_cast<llvm::BranchInst>(end)) {
    const NodeId condition = valueOf(branch->getCondition());
    return branch->getSuccessor(0) == to ? condition : nodes_.negation(condition);
  }
  const auto* choice = dyn_cast<llvm::SwitchInst>(end);
  if (choice == nullptr) return kPerhaps;
  const bool isDefault = choice->getDefaultDest() == to;
  NodeId matches = kFalse;
  for (const auto& each : choice->cases())
    if ((each.getCaseSuccessor() == to) != isDefault)
      matches = nodes_.either(matches, nodes_.make(Op::Equal, 1, valueOf(choice->getCondition()),
                                                   valueOf(each.getCaseValue())));
  return isDefault ? nodes_.negation(matches) : matches;
}

NodeId Conditions::isTaken(const BasicBlock* from, const BasicBlock* to) {
  if (isIrreducible_) return kPerhaps;
  if (runs(from) == kFalse) return kFalse;
  const NodeId atOnce = nodes_.both(runs(from), branches(from, to));
  const llvm::Loop* left = nullptr;
  for (const llvm::Loop* loop = loops_.getLoopFor(from); loop != nullptr && !loop->contains(to);
       loop = loop->getParentLoop())
    left = loop;
  // A later iteration may leave the loop this way.
  return left == nullptr ? atOnce
                         : nodes_.either(atOnce, nodes_.both(runs(left->getHeader()), kPerhaps));
}

NodeId Conditions::merge(const llvm::PHINode& phi, unsigned bits,
                         const std::function<NodeId(const llvm::Value*)>& of) {
  const BasicBlock* block = phi.getParent();
  if (isIrreducible_) return nodes_.unknown(bits);
  if (loops_.isLoopHeader(block)) {
    const BasicBlock* entry = loops_.getLoopFor(block)->getLoopPredecessor();
    return entry == nullptr
               ? nodes_.unknown(bits)
               : nodes_.make(Op::FirstIteration, bits, of(phi.getIncomingValueForBlock(entry)));
  }
  std::optional<NodeId> merged;
  for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
    const llvm::Value* value = phi.getIncomingValue(i);
    const auto* made = dyn_cast<Instruction>(value);
    const llvm::Loop* loop = made != nullptr ? loops_.getLoopFor(made->getParent()) : nullptr;
    // What a loop leaves behind is not of its first iteration.
    const NodeId own = loop != nullptr && !loop->contains(block) ? nodes_.unknown(bits) : of(value);
    merged = merged ? nodes_.select(isTaken(phi.getIncomingBlock(i), block), own, *merged) : own;
  }
  return merged.value_or(nodes_.unknown(bits));
}

/// 0 for what has no expression.
unsigned Conditions::bitsOf(llvm::Type* type) const {
  if (type->isPointerTy()) return layout_.getPointerTypeSizeInBits(type);
  const unsigned bits = type->isVectorTy() ? 0 : type->getScalarSizeInBits();
  return bits <= 64 ? bits : 0;
}

NodeId Conditions::valueOf(const llvm::Value* value) {
  constexpr unsigned kDeepest = 200;
  if (const auto known = values_.find(value); known != values_.end()) return known->second;
  const unsigned bits = bitsOf(value->getType());
  if (bits == 0 || depth_ == kDeepest) return nodes_.unknown(bits == 0 ? 64 : bits);
  ++depth_;
  const NodeId node = translate(value, bits);
  --depth_;
  return values_[value] = node;
}

NodeId Conditions::translate(const llvm::Value* value, unsigned bits) {
  if (const auto* number = dyn_cast<llvm::ConstantInt>(value))
    return nodes_.constant(bits, number->getZExtValue());
  if (const auto* number = dyn_cast<llvm::ConstantFP>(value))
    return nodes_.constant(bits, number->getValueAPF().bitcastToAPInt().getZExtValue());
  if (isa<llvm::ConstantPointerNull>(value)) return nodes_.constant(bits, 0);
  if (const auto* argument = dyn_cast<llvm::Argument>(value)) {
    constexpr unsigned kGlobal = 1;
    constexpr unsigned kConstant = 2;
    llvm::Type* type = value->getType();
    if (!type->isPointerTy() || type->getPointerAddressSpace() == kGlobal ||
        type->getPointerAddressSpace() == kConstant)
      return nodes_.make(Op::Argument, bits, argument->getArgNo());
  }
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return nodes_.unknown(bits);
  const auto operand = [&](unsigned index) { return valueOf(instruction->getOperand(index)); };

  if (const auto op = opOf(instruction->getOpcode())) {
    if (op == Op::FloatExtend && bits != 64) return nodes_.unknown(bits);
    return nodes_.make(*op, bits, operand(0), isa<llvm::CastInst>(value) ? kFalse : operand(1));
  }
  if (isa<llvm::BitCastInst, llvm::AddrSpaceCastInst, llvm::FreezeInst>(value) &&
      bitsOf(instruction->getOperand(0)->getType()) == bits)
    return operand(0);
  if (isa<llvm::SelectInst>(value)) return nodes_.select(operand(0), operand(1), operand(2));
  if (const auto* compare = dyn_cast<llvm::CmpInst>(value)) return comparison(*compare);
  if (const auto* call = dyn_cast<llvm::CallBase>(value)) return builtin(*call, bits);
  if (const auto* phi = dyn_cast<llvm::PHINode>(value))
    return merge(*phi, bits, [this](const llvm::Value* each) { return valueOf(each); });
  return partOfArgument(*instruction, bits);
}

NodeId Conditions::partOfArgument(const Instruction& instruction, unsigned bits) {
  if (const auto* element = dyn_cast<llvm::ExtractElementInst>(&instruction)) {
    const auto* vector = dyn_cast<llvm::Argument>(element->getVectorOperand());
    const auto* index = dyn_cast<llvm::ConstantInt>(element->getIndexOperand());
    if (vector != nullptr && index != nullptr)
      return nodes_.make(Op::Argument, bits, vector->getArgNo(), index->getZExtValue() * bits / 8);
  } else if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
    llvm::APInt offset(layout_.getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
    const auto* whole = dyn_cast<llvm::Argument>(
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout_, offset, true));
    if (whole != nullptr && whole->hasByValAttr() && isOnlyRead(whole))
      return nodes_.make(Op::Argument, bits, whole->getArgNo(), offset.getZExtValue());
  }
  return nodes_.unknown(bits);
}

NodeId Conditions::comparison(const llvm::CmpInst& compare) {
  using llvm::CmpInst;
  const NodeId a = valueOf(compare.getOperand(0));
  const NodeId b = valueOf(compare.getOperand(1));
  const auto is = [this](Op op, NodeId x, NodeId y) { return nodes_.make(op, 1, x, y); };
  const CmpInst::Predicate predicate = compare.getPredicate();
  if (compare.isFPPredicate()) {
    // The predicate's bits say which of equal, greater, less and unordered make it true.
    const bool ifUnordered = (predicate & CmpInst::FCMP_UNO) != 0;
    const std::array outcomes{is(Op::FloatEqual, a, b), is(Op::FloatLess, b, a),
                              is(Op::FloatLess, a, b)};
    NodeId any = kFalse;
    for (unsigned bit = 0; bit < outcomes.size(); ++bit)
      if (((predicate >> bit & 1) != 0) != ifUnordered) any = nodes_.either(any, outcomes[bit]);
    return ifUnordered ? nodes_.negation(any) : any;
  }
  const Op less = compare.isSigned() ? Op::SignedLess : Op::Less;
  const CmpInst::Predicate strict = CmpInst::getStrictPredicate(predicate);
  if (compare.isEquality())
    return predicate == CmpInst::ICMP_EQ ? is(Op::Equal, a, b)
                                         : nodes_.negation(is(Op::Equal, a, b));
  const bool isLess = strict == CmpInst::ICMP_SLT || strict == CmpInst::ICMP_ULT;
  if (strict == predicate) return isLess ? is(less, a, b) : is(less, b, a);
  return nodes_.negation(isLess ? is(less, b, a) : is(less, a, b));
}

NodeId Conditions::builtin(const llvm::CallBase& call, unsigned bits) {
  constexpr std::array<std::string_view, 8> kWorkItemFunctions{
      "get_global_id",  "get_local_id",   "get_group_id",      "get_global_size",
      "get_local_size", "get_num_groups", "get_global_offset", "get_work_dim"};
  const std::string_view name = builtinNameOf(call);
  const auto operand = [&](unsigned index) { return valueOf(call.getArgOperand(index)); };
  const auto which = static_cast<std::size_t>(std::ranges::find(kWorkItemFunctions, name) -
                                              kWorkItemFunctions.begin());
  if (which < kWorkItemFunctions.size()) {
    const Node dimension = nodes_[call.arg_empty() ? kFalse : operand(0)];
    if (dimension.op == Op::Constant) return nodes_.make(Op::WorkItem, bits, which, dimension.a);
  }
  if (!call.getType()->isIntegerTy() || call.arg_size() < 2) return nodes_.unknown(bits);
  if (name == "mul24" || (name == "mad24" && call.arg_size() == 3)) {
    const NodeId product = nodes_.make(Op::Multiply, bits, operand(0), operand(1));
    return name == "mul24" ? product : nodes_.make(Op::Add, bits, product, operand(2));
  }
  if (name == "min" || name == "max") {
    // The mangled name ends with the type: these are the unsigned ones.
    const bool hasSign = std::string_view("htjm").find(
                             call.getCalledFunction()->getName().back()) == std::string_view::npos;
    const NodeId isLess =
        nodes_.make(hasSign ? Op::SignedLess : Op::Less, 1, operand(0), operand(1));
    return nodes_.select(isLess, operand(name == "min" ? 0 : 1), operand(name == "min" ? 1 : 0));
  }
  return nodes_.unknown(bits);
}

}  // namespace bufscope
