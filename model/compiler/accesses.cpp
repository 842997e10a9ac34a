#include "model/compiler/accesses.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <set>

#include "model/compiler/builtins.h"

namespace bufscope {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

class AccessFinder {
 public:
  AccessFinder(const llvm::Argument& argument, Conditions& conditions, Expressions& nodes)
      : argument_(argument),
        layout_(argument.getParent()->getParent()->getDataLayout()),
        conditions_(conditions),
        nodes_(nodes) {}

  void describe(ParameterFacts& parameter) {
    if (!follow()) return;
    parameter.decided = true;
    // In the order of the source, so that the offsets are of the first accesses.
    for (const Instruction& instruction : llvm::instructions(argument_.getParent()))
      for (auto [each, last] = accesses_.equal_range(&instruction); each != last; ++each)
        add(instruction, each->second, parameter);
  }

 private:
  using Load = BuiltinEffect::Load;
  using Store = BuiltinEffect::Store;
  /// Past this many, a parameter's further accesses are not looked at closely.
  static constexpr std::size_t kMostExamined = 64;

  struct Access {
    const Value* pointer = nullptr;
    BuiltinEffect effect;
  };

  /// Whether an integer's result cannot be turned into the pointer again.
  static bool endsAddress(const Instruction& user) {
    const auto* mask =
        isa<llvm::BinaryOperator>(user) ? dyn_cast<llvm::ConstantInt>(user.getOperand(1)) : nullptr;
    return mask != nullptr && mask->getValue().ule(4096) &&
           (user.getOpcode() == Instruction::And || user.getOpcode() == Instruction::URem);
  }

  static std::optional<BuiltinEffect> effectOn(const llvm::Use& use) {
    const auto* user = llvm::cast<Instruction>(use.getUser());
    const unsigned operand = use.getOperandNo();
    const BuiltinEffect passesOn{.returnsPointer = true};
    if (isa<llvm::CmpInst>(user) || endsAddress(*user)) return BuiltinEffect();
    if (isa<llvm::CastInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst,
            llvm::BinaryOperator>(user))
      return passesOn;
    if (const auto* call = dyn_cast<llvm::CallBase>(user))
      return call->isArgOperand(&use) && !use->getType()->isIntegerTy() ? effectOf(*call, operand)
                                                                        : std::nullopt;
    if (isa<llvm::StoreInst>(user) && operand == 1)
      return BuiltinEffect{.store = Store::Always, .isAtPointer = true};
    if (operand != 0) return std::nullopt;
    if (isa<llvm::GetElementPtrInst>(user)) return passesOn;
    if (isa<llvm::LoadInst>(user))
      return BuiltinEffect{.load = Load::IntoResult, .isAtPointer = true};
    if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user))
      return BuiltinEffect{Load::Used, Store::Perhaps};
    return std::nullopt;
  }

  /// False if it gets away.
  bool follow() {
    derived_.insert(&argument_);
    for (std::vector<const Value*> open{&argument_}; !open.empty();) {
      const Value* pointer = open.back();
      open.pop_back();
      for (const llvm::Use& use : pointer->uses()) {
        const auto* user = llvm::cast<Instruction>(use.getUser());
        const std::optional<BuiltinEffect> effect = effectOn(use);
        if (!effect) return false;
        if (effect->returnsPointer && derived_.insert(user).second) open.push_back(user);
        if (effect->store != Store::None) stores_.push_back(user);
        if (effect->store != Store::None || effect->load != Load::None)
          accesses_.emplace(user, Access{pointer, *effect});
      }
    }
    return true;
  }

  /// The condition on which a pointer is from this argument, and not from another.
  NodeId isOwn(const Value* pointer) {
    if (!derived_.contains(pointer)) return kFalse;
    llvm::SmallVector<const Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    if (objects.size() == 1 && objects.front() == &argument_) return kTrue;
    pointer = llvm::getUnderlyingObject(pointer, 0);
    if (const auto [known, isNew] = owners_.try_emplace(pointer, kPerhaps); !isNew)
      return known->second;
    NodeId own = kPerhaps;
    if (const auto* choice = dyn_cast<llvm::SelectInst>(pointer))
      own = nodes_.select(conditions_.valueOf(choice->getCondition()),
                          isOwn(choice->getTrueValue()), isOwn(choice->getFalseValue()));
    else if (const auto* phi = dyn_cast<llvm::PHINode>(pointer))
      own = conditions_.merge(*phi, 1, [this](const Value* each) { return isOwn(each); });
    return owners_[pointer] = own;
  }

  NodeId offsetOf(const Value* pointer, unsigned depth = 0) {
    constexpr unsigned kDeepest = 16;
    if (pointer == &argument_) return nodes_.constant(64, 0);
    if (depth == kDeepest) return nodes_.unknown(64);
    const auto further = [&](const Value* base) { return offsetOf(base, depth + 1); };
    if (isa<llvm::BitCastInst, llvm::AddrSpaceCastInst>(pointer))
      return further(llvm::cast<Instruction>(pointer)->getOperand(0));
    if (const auto* phi = dyn_cast<llvm::PHINode>(pointer);
        phi != nullptr && conditions_.loops().isLoopHeader(phi->getParent()))
      return conditions_.merge(*phi, 64, further);
    const auto* element = dyn_cast<llvm::GetElementPtrInst>(pointer);
    if (element == nullptr) return nodes_.unknown(64);
    NodeId offset = further(element->getPointerOperand());
    for (auto step = llvm::gep_type_begin(element); step != llvm::gep_type_end(element); ++step) {
      NodeId bytes = kFalse;
      if (llvm::StructType* fields = step.getStructTypeOrNull()) {
        const auto field = llvm::cast<llvm::ConstantInt>(step.getOperand())->getZExtValue();
        bytes = nodes_.constant(64, layout_.getStructLayout(fields)->getElementOffset(field));
      } else {
        bytes = nodes_.make(Op::Multiply, 64,
                            nodes_.make(Op::SignExtend, 64, conditions_.valueOf(step.getOperand())),
                            nodes_.constant(64, layout_.getTypeAllocSize(step.getIndexedType())));
      }
      offset = nodes_.make(Op::Add, 64, offset, bytes);
    }
    return offset;
  }

  bool isSamePlace(const Value* a, const Value* b) const {
    const auto placeOf = [this](const Value* pointer) {
      llvm::APInt offset(layout_.getIndexTypeSizeInBits(pointer->getType()), 0);
      const Value* base = pointer->stripAndAccumulateConstantOffsets(layout_, offset, true);
      return std::pair(base, offset.getSExtValue());
    };
    const auto [aBase, aOffset] = placeOf(a);
    const auto [bBase, bOffset] = placeOf(b);
    return aOffset == bOffset && isSameValue(aBase, bBase);
  }

  /// Equal computations have not been merged.
  static bool isSameValue(const Value* a, const Value* b, unsigned depth = 0) {
    constexpr unsigned kDeepest = 6;
    if (a == b) return true;
    const auto* x = dyn_cast<Instruction>(a);
    const auto* y = dyn_cast<Instruction>(b);
    if (x == nullptr || y == nullptr || depth == kDeepest || !x->isSameOperationAs(y) ||
        isa<llvm::PHINode>(x) || x->mayReadFromMemory())
      return false;
    return std::equal(x->op_begin(), x->op_end(), y->op_begin(),
                      [depth](auto& p, auto& q) { return isSameValue(p, q, depth + 1); });
  }

  /// The condition on which the loaded value has any effect. Putting it back where it was has none:
  /// that is how one component of a vector or one field of a struct is written.
  NodeId isUsed(const Instruction& load, const Value* pointer, NodeId loaded) {
    constexpr std::size_t kMostSteps = 256;
    struct Flow {
      auto operator<=>(const Flow&) const = default;  // NOLINT(modernize-use-nullptr)
      const Instruction* value;
      NodeId condition;
      bool isUnchanged;
    };
    NodeId used = kFalse;
    std::set<Flow> seen;
    for (std::deque<Flow> open{{&load, kTrue, true}}; !open.empty(); open.pop_front()) {
      const Flow flow = open.front();
      if (!seen.insert(flow).second) continue;
      if (seen.size() > kMostSteps) return nodes_.either(used, kPerhaps);
      for (const llvm::Use& use : flow.value->uses()) {
        const auto* user = llvm::cast<Instruction>(use.getUser());
        const auto* store = dyn_cast<llvm::StoreInst>(user);
        if (store != nullptr && flow.isUnchanged &&
            isSamePlace(store->getPointerOperand(), pointer))
          continue;
        if (user->mayWriteToMemory() || user->isTerminator()) {
          const NodeId runs = nodes_.both(flow.condition, conditions_.runs(user->getParent()));
          if (runs == kTrue || runs == loaded) return kTrue;
          used = nodes_.either(used, runs);
          continue;
        }
        const bool keepsLanes = isa<llvm::ShuffleVectorInst, llvm::BitCastInst>(user) ||
                                (isa<llvm::InsertElementInst>(user) && use.getOperandNo() == 0);
        open.push_back(
            {user, nodes_.both(flow.condition, isChosen(use)), flow.isUnchanged && keepsLanes});
      }
    }
    return used;
  }

  NodeId isChosen(const llvm::Use& use) {
    if (const auto* choice = dyn_cast<llvm::SelectInst>(use.getUser());
        choice != nullptr && use.getOperandNo() != 0) {
      if (choice->getCondition()->getType()->isVectorTy()) return kPerhaps;
      const NodeId condition = conditions_.valueOf(choice->getCondition());
      return use.getOperandNo() == 1 ? condition : nodes_.negation(condition);
    }
    const auto* phi = dyn_cast<llvm::PHINode>(use.getUser());
    if (phi == nullptr || phi->getNumIncomingValues() == 1 ||
        conditions_.loops().isLoopHeader(phi->getParent()))
      return kTrue;
    // How a loop ends is not known, but it does end.
    const llvm::BasicBlock* from = phi->getIncomingBlock(use);
    const llvm::Loop* loop = conditions_.loops().getLoopFor(from);
    if (loop != nullptr && loop->getUniqueExitBlock() == phi->getParent()) return kTrue;
    return conditions_.isTaken(from, phi->getParent());
  }

  bool comesBeforeStores(const Instruction& load) const {
    const llvm::DominatorTree& dominators = conditions_.dominators();
    return std::ranges::all_of(stores_, [&](const Instruction* store) {
      return store == &load || dominators.dominates(&load, store) ||
             !llvm::isPotentiallyReachable(store, &load, nullptr, &dominators,
                                           &conditions_.loops());
    });
  }

  void noteOffset(NodeId& offsets, NodeId happens, const Access& access) {
    if (offsets != kPerhaps || !access.effect.isAtPointer) return;
    const NodeId offset = offsetOf(access.pointer);
    if (!nodes_.isUnknown(offset)) offsets = nodes_.select(happens, offset, nodes_.unknown(64));
  }

  void add(const Instruction& instruction, const Access& access, ParameterFacts& parameter) {
    const BuiltinEffect& effect = access.effect;
    const bool isExamined = ++examined_ <= kMostExamined;
    NodeId happens = nodes_.both(conditions_.runs(instruction.getParent()), isOwn(access.pointer));
    if (effect.length) {
      const NodeId length = conditions_.valueOf(instruction.getOperand(*effect.length));
      const Node given = nodes_[length];
      happens = nodes_.both(happens,
                            given.op == Op::Constant
                                ? (given.a != 0 ? kTrue : kFalse)
                                : nodes_.make(Op::Less, 1, nodes_.constant(given.bits, 0), length));
    }
    const auto note = [this](NodeId& all, NodeId one) { all = nodes_.either(all, one); };
    if (effect.pixels)
      note(parameter.imageCalls[static_cast<std::size_t>(*effect.pixels)], happens);
    if (effect.store != Store::None) {
      const NodeId stored = nodes_.both(happens, effect.store == Store::Always ? kTrue : kPerhaps);
      note(parameter.stores, stored);
      noteOffset(parameter.storesAt, stored, access);
    }
    if (effect.load == Load::None) return;
    note(parameter.loads, happens);
    noteOffset(parameter.loadsAt, happens, access);
    // A struct that is copied out may only be on its way back, with one field changed.
    const bool mayGoBack = isa<llvm::MemTransferInst>(instruction) && !stores_.empty();
    const NodeId used = nodes_.both(happens, mayGoBack || !isExamined ? kPerhaps
                                             : effect.load == Load::Used
                                                 ? kTrue
                                                 : isUsed(instruction, access.pointer, happens));
    note(parameter.usesLoaded, used);
    if (isExamined && comesBeforeStores(instruction)) note(parameter.usesOld, used);
  }

  const llvm::Argument& argument_;
  const llvm::DataLayout& layout_;
  Conditions& conditions_;
  Expressions& nodes_;
  std::set<const Value*> derived_;
  std::map<const Value*, NodeId> owners_;
  std::multimap<const Instruction*, Access> accesses_;
  std::vector<const Instruction*> stores_;
  std::size_t examined_ = 0;
};

}  // namespace

void findAccesses(const llvm::Argument& argument, Conditions& conditions, Expressions& nodes,
                  ParameterFacts& parameter) {
  AccessFinder(argument, conditions, nodes).describe(parameter);
}

}  // namespace bufscope
