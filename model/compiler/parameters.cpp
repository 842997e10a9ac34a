#include "model/compiler/parameters.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "model/kernels/value_text.h"

namespace bufscope {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::DIType;
using llvm::dyn_cast_or_null;

constexpr std::size_t kMostMembers = 64;
constexpr std::size_t kLongestName = 200;

const llvm::Metadata* metadataOf(const llvm::Argument& argument, const char* kind) {
  const llvm::MDNode* list = argument.getParent()->getMetadata(kind);
  return list != nullptr && argument.getArgNo() < list->getNumOperands()
             ? list->getOperand(argument.getArgNo()).get()
             : nullptr;
}

std::string textOf(const llvm::Argument& argument, const char* kind) {
  const auto* text = dyn_cast_or_null<llvm::MDString>(metadataOf(argument, kind));
  return text != nullptr ? text->getString().take_front(kLongestName).str() : "";
}

ParameterKind kindOf(const llvm::Argument& argument) {
  const std::string base = textOf(argument, "kernel_arg_base_type");
  if (textOf(argument, "kernel_arg_type_qual").find("pipe") != std::string::npos)
    return ParameterKind::Pipe;
  if (!base.ends_with('*')) {
    if (base.starts_with("image") && base.ends_with("_t")) return ParameterKind::Image;
    if (base == "sampler_t" || base == "queue_t") return ParameterKind::Opaque;
  }
  if (!argument.getType()->isPointerTy()) return ParameterKind::Value;
  constexpr std::array kBySpace{ParameterKind::Value, ParameterKind::Global,
                                ParameterKind::Constant, ParameterKind::Local};
  const unsigned space = argument.getType()->getPointerAddressSpace();
  return space < kBySpace.size() ? kBySpace[space] : ParameterKind::Unknown;
}

/// Without typedefs and qualifiers. An enumeration is its integer.
const DIType* plain(const DIType* type) {
  for (;;) {
    const auto* derived = dyn_cast_or_null<llvm::DIDerivedType>(type);
    const auto* composite = dyn_cast_or_null<llvm::DICompositeType>(type);
    if (derived != nullptr && derived->getTag() != dwarf::DW_TAG_pointer_type)
      type = derived->getBaseType();
    else if (composite != nullptr && composite->getTag() == dwarf::DW_TAG_enumeration_type)
      type = composite->getBaseType();
    else
      return type;
  }
}

/// Empty for what is no number. A pointer is one.
std::optional<NumberKind> numberKindOf(const DIType* type) {
  if (type->getTag() == dwarf::DW_TAG_pointer_type) return NumberKind::Unsigned;
  const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(type);
  if (basic == nullptr) return std::nullopt;
  if (basic->getEncoding() == dwarf::DW_ATE_float) return NumberKind::Float;
  return basic->getSignedness() == llvm::DIBasicType::Signedness::Signed ? NumberKind::Signed
                                                                         : NumberKind::Unsigned;
}

/// False if it cannot be described, or has too many.
bool addMembers(const DIType* given, const std::string& name, std::uint32_t offset,
                std::uint32_t count, std::vector<Member>& members) {
  const DIType* type = plain(given);
  if (type == nullptr || members.size() == kMostMembers || name.size() > kLongestName) return false;
  const auto bytes = static_cast<std::uint32_t>(type->getSizeInBits() / 8);
  if (const auto kind = numberKindOf(type)) {
    members.push_back({name, *kind, bytes, count, offset});
    return std::has_single_bit(bytes) && bytes <= 8;
  }
  const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type);
  if (composite == nullptr || composite->getElements().empty()) return false;
  if (count > 1) {
    for (std::uint32_t i = 0; i < count; ++i)
      if (!addMembers(type, fmt::format("{}[{}]", name, i), offset + i * bytes, 1, members))
        return false;
    return true;
  }
  if (composite->getTag() == dwarf::DW_TAG_array_type) {
    std::uint64_t length = 1;
    for (const llvm::DINode* each : composite->getElements()) {
      const auto* range = llvm::dyn_cast<llvm::DISubrange>(each);
      const auto* size =
          range != nullptr
              ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(range->getRawCountNode())
              : nullptr;
      length *= size != nullptr ? size->getZExtValue() : 0;
    }
    return length > 0 && length <= bytes &&
           addMembers(composite->getBaseType(), name, offset, static_cast<std::uint32_t>(length),
                      members);
  }
  for (const llvm::DINode* each : composite->getElements()) {
    const auto* field = llvm::dyn_cast<llvm::DIDerivedType>(each);
    if (field == nullptr || field->getTag() != dwarf::DW_TAG_member || field->isStaticMember())
      continue;
    std::string path = name;
    if (!path.empty() && !field->getName().empty()) path += '.';
    path += field->getName();
    if (field->isBitField() ||
        !addMembers(field->getBaseType(), path,
                    offset + static_cast<std::uint32_t>(field->getOffsetInBits() / 8), 1, members))
      return false;
  }
  return true;
}

ValueLayout layoutOf(const llvm::Argument& argument, bool isPointer) {
  const llvm::DISubprogram* function = argument.getParent()->getSubprogram();
  ValueLayout layout;
  if (function != nullptr && argument.getArgNo() + 1 < function->getType()->getTypeArray().size()) {
    const DIType* type = plain(function->getType()->getTypeArray()[argument.getArgNo() + 1]);
    if (const auto* pointer = dyn_cast_or_null<llvm::DIDerivedType>(type); pointer && isPointer)
      type = plain(pointer->getBaseType());
    if (type != nullptr && type->getSizeInBits() / 8 <= UINT32_MAX)
      layout.size = static_cast<std::uint32_t>(type->getSizeInBits() / 8);
    if (layout.size == 0 || !addMembers(type, "", 0, 1, layout.members)) layout.members.clear();
    return layout;
  }
  const std::string type = textOf(argument, "kernel_arg_type");
  layout =
      layoutNamed(std::string_view(type).substr(0, type.size() - (type.ends_with('*') ? 1 : 0)));
  if (!isPointer)
    layout.size = argument.getParent()->getParent()->getDataLayout().getTypeAllocSize(
        argument.hasByValAttr() ? argument.getParamByValType() : argument.getType());
  return layout;
}

}  // namespace

std::vector<ParameterFacts> parametersOf(const llvm::Function& kernel) {
  std::vector<ParameterFacts> parameters;
  for (const llvm::Argument& argument : kernel.args()) {
    ParameterFacts& parameter = parameters.emplace_back();
    parameter.name = textOf(argument, "kernel_arg_name");
    if (parameter.name.empty()) parameter.name = argument.getName().take_front(kLongestName);
    parameter.type = textOf(argument, "kernel_arg_type");
    parameter.kind = kindOf(argument);
    parameter.isRestrict = argument.hasNoAliasAttr();
    if (parameter.kind >= ParameterKind::Value && parameter.kind <= ParameterKind::Local)
      parameter.layout = layoutOf(argument, parameter.kind != ParameterKind::Value);
    if (parameter.kind == ParameterKind::Pipe) {
      parameter.decided = true;
      (textOf(argument, "kernel_arg_access_qual") == "write_only" ? parameter.stores
                                                                  : parameter.loads) = kPerhaps;
    }
  }
  return parameters;
}

}  // namespace bufscope
