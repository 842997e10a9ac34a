#include "model/simulator/lowering.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/IPO.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <stdexcept>

namespace bufscope::simulator {
namespace {

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kGenericSpace = 4;

void runPasses(llvm::Module& module, std::initializer_list<llvm::Pass*> passes) {
  llvm::legacy::PassManager manager;
  for (llvm::Pass* pass : passes) manager.add(pass);
  manager.run(module);
}

/// A list of its own, so that they can be changed on the way.
template <typename T>
std::vector<T*> instructionsOf(llvm::Function& function) {
  std::vector<T*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* wanted = llvm::dyn_cast<T>(&instruction)) found.push_back(wanted);
  return found;
}

llvm::Value* laneAddress(llvm::IRBuilder<>& builder, llvm::LoadInst& whole, llvm::Value* lane) {
  llvm::Type* element = whole.getType()->getScalarType();
  llvm::Value* first = builder.CreateBitCast(whole.getPointerOperand(),
                                             element->getPointerTo(whole.getPointerAddressSpace()));
  return builder.CreateGEP(element, first, lane);
}

/// Clang stores to `p->x` by loading and storing all of `*p`.
void narrowStore(llvm::StoreInst& store) {
  auto* merge = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
  if (merge == nullptr || !llvm::isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(merge))
    return;
  auto* old = llvm::dyn_cast<llvm::LoadInst>(merge->getOperand(0));
  if (old == nullptr || old->getPointerOperand() != store.getPointerOperand()) return;
  llvm::IRBuilder<> builder(&store);
  const auto put = [&](llvm::Value* value, llvm::Value* lane) {
    builder.CreateStore(value, laneAddress(builder, *old, lane), store.isVolatile());
  };
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(merge)) {
    const llvm::ArrayRef<int> mask = shuffle->getShuffleMask();
    const auto lanes = static_cast<int>(mask.size());
    for (int lane = 0; lane < lanes; ++lane)
      if (mask[lane] != lane && mask[lane] < lanes) return;
    for (int lane = 0; lane < lanes; ++lane)
      if (mask[lane] >= lanes)
        put(builder.CreateExtractElement(merge->getOperand(1), mask[lane] - lanes),
            builder.getInt32(lane));
  } else {
    put(merge->getOperand(1), merge->getOperand(2));
  }
  store.eraseFromParent();
  old->setVolatile(false);
  llvm::RecursivelyDeleteTriviallyDeadInstructions(merge);
}

void narrowLoad(llvm::ExtractElementInst& pick) {
  auto* whole = llvm::dyn_cast<llvm::LoadInst>(pick.getVectorOperand());
  if (whole == nullptr || whole->getPointerAddressSpace() == 0 || !whole->hasOneUse() ||
      !llvm::isa<llvm::Constant>(pick.getIndexOperand()))
    return;
  llvm::IRBuilder<> builder(whole);
  pick.replaceAllUsesWith(builder.CreateLoad(
      pick.getType(), laneAddress(builder, *whole, pick.getIndexOperand()), whole->isVolatile()));
  pick.eraseFromParent();
  whole->eraseFromParent();
}

/// Oclgrind knows a built-in function by its name, and finds its memory by the argument's type.
void passNamedSpaces(llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  std::vector<llvm::Value*> arguments;
  std::vector<llvm::Type*> types;
  llvm::IRBuilder<> builder(&call);
  bool changes = false;
  for (llvm::Value* argument : call.args()) {
    auto* type = llvm::dyn_cast<llvm::PointerType>(argument->getType());
    if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(argument);
        cast != nullptr && type != nullptr) {
      argument = builder.CreateBitCast(
          cast->getOperand(0),
          llvm::PointerType::getWithSamePointeeType(type, cast->getSrcAddressSpace()));
      changes = true;
    }
    arguments.push_back(argument);
    types.push_back(argument->getType());
  }
  if (!changes || callee->isIntrinsic()) return;
  call.replaceAllUsesWith(builder.CreateCall(
      llvm::Function::Create(llvm::FunctionType::get(call.getType(), types, false),
                             llvm::Function::ExternalLinkage, callee->getName(), call.getModule()),
      arguments));
  call.eraseFromParent();
}

void inlineAll(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (auto* store : instructionsOf<llvm::StoreInst>(function))
      if (store->getPointerAddressSpace() != 0) narrowStore(*store);
    for (auto* pick : instructionsOf<llvm::ExtractElementInst>(function)) narrowLoad(*pick);
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
    if (&function == &kernel) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.hasInitializer()) variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  runPasses(module, {llvm::createGlobalDCEPass(), llvm::createPromoteMemoryToRegisterPass(),
                     llvm::createAlwaysInlinerLegacyPass(false), llvm::createGlobalDCEPass(),
                     llvm::createPromoteMemoryToRegisterPass()});
}

void checkSimulable(llvm::Function& kernel) {
  for (const llvm::GlobalVariable& variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == kGlobalSpace && !variable.isConstant())
      throw std::runtime_error("it uses a global variable of its program, whose value is unknown");
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (llvm::isa<llvm::AddrSpaceCastInst>(instruction))
      throw std::runtime_error("Oclgrind cannot follow one of its generic pointers");
    if (instruction.getType()->getScalarType()->isHalfTy())
      throw std::runtime_error("Oclgrind has no arithmetic for the type half");
  }
}

}  // namespace

void lowerKernel(llvm::Function& kernel) {
  inlineAll(kernel);
  for (auto* hint : instructionsOf<llvm::IntrinsicInst>(kernel))
    if (hint->isAssumeLikeIntrinsic() && hint->use_empty()) hint->eraseFromParent();
  runPasses(*kernel.getParent(), {llvm::createInferAddressSpacesPass(kGenericSpace)});
  for (auto* call : instructionsOf<llvm::CallInst>(kernel)) {
    if (call->getCalledFunction() == nullptr || !call->getCalledFunction()->isDeclaration())
      throw std::runtime_error("it has recursion, a block or inline assembly");
    passNamedSpaces(*call);
  }
  for (auto* cast : instructionsOf<llvm::AddrSpaceCastInst>(kernel))
    if (cast->use_empty()) cast->eraseFromParent();
  // Oclgrind would complain of each that is not aligned.
  for (auto* load : instructionsOf<llvm::LoadInst>(kernel)) load->setAlignment(llvm::Align(1));
  for (auto* store : instructionsOf<llvm::StoreInst>(kernel)) store->setAlignment(llvm::Align(1));
  // The driver has accepted the launch's sizes.
  kernel.removeFnAttr("uniform-work-group-size");
  checkSimulable(kernel);
}

}  // namespace bufscope::simulator
