#include "model/compiler/kernel_reader.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>

#include "model/compiler/accesses.h"
#include "model/compiler/parameters.h"

namespace bufscope {
namespace {

bool isKernel(const llvm::Function& function) {
  return !function.isDeclaration() && function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL;
}

/// Puts each kernel into one function with its variables in registers. None of these passes adds
/// an access, or moves one out of its condition.
void simplify(llvm::Module& program) {
  using llvm::Attribute;
  llvm::StripDebugInfo(program);
  // A barrier would otherwise keep a loop's first test from being taken out in front of it.
  constexpr std::array kHindrances{Attribute::NoInline, Attribute::OptimizeNone,
                                   Attribute::Convergent};
  for (llvm::Function& function : program) {
    for (const auto attribute : kHindrances) {
      function.removeFnAttr(attribute);
      for (llvm::Instruction& instruction : llvm::instructions(function))
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
          call->removeFnAttr(attribute);
    }
    if (function.isDeclaration()) continue;
    function.addFnAttr(Attribute::AlwaysInline);
    if (isKernel(function)) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.setComdat(nullptr);
  }

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(
      passes,
      "globaldce,function(sroa),always-inline,globaldce,function(sroa,sccp,instsimplify,"
      "simplifycfg,sroa,loop(loop-rotate),instsimplify,adce,simplifycfg,loop-simplify,lcssa)"));
  passes.run(program, modules);
}

bool isOnlyCompared(const llvm::Value& pointer) {
  std::vector<const llvm::User*> users(pointer.user_begin(), pointer.user_end());
  while (!users.empty()) {
    const llvm::User* user = users.back();
    users.pop_back();
    if (llvm::isa<llvm::BitCastInst, llvm::AddrSpaceCastInst>(user))
      users.insert(users.end(), user->user_begin(), user->user_end());
    else if (!llvm::isa<llvm::ICmpInst>(user))
      return false;
  }
  return true;
}

bool followsPointers(const llvm::Function& kernel) {
  constexpr unsigned kGlobal = 1;
  constexpr unsigned kGeneric = 4;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const llvm::Type* type = instruction.getType();
    if (!type->isPointerTy() ||
        (type->getPointerAddressSpace() != kGlobal && type->getPointerAddressSpace() != kGeneric))
      continue;
    if (isOnlyCompared(instruction)) continue;
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (llvm::isa<llvm::IntToPtrInst>(instruction) ||
        (load != nullptr &&
         !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(load->getPointerOperand(), 0))))
      return true;
  }
  return false;
}

}  // namespace

std::vector<KernelFacts> readKernels(llvm::Module& program) {
  std::vector<KernelFacts> kernels;
  for (const llvm::Function& function : program)
    if (isKernel(function)) kernels.push_back({function.getName().str(), parametersOf(function)});
  simplify(program);
  for (KernelFacts& facts : kernels) {
    llvm::Function* kernel = program.getFunction(facts.name);
    if (kernel == nullptr) continue;
    Expressions nodes;
    Conditions conditions(*kernel, nodes);
    for (const llvm::Argument& argument : kernel->args()) {
      ParameterFacts& parameter = facts.parameters[argument.getArgNo()];
      if (parameter.isMemory() && !parameter.decided)
        findAccesses(argument, conditions, nodes, parameter);
    }
    nodes.moveInto(facts);
    facts.followsPointers = followsPointers(*kernel);
  }
  return kernels;
}

}  // namespace bufscope
