#include "model/compiler/builtins.h"

#include <llvm/IR/Function.h>

#include <algorithm>
#include <charconv>

namespace bufscope {
namespace {

using Load = BuiltinEffect::Load;
using Store = BuiltinEffect::Store;

BuiltinEffect atomicEffect(std::string_view name, unsigned operand) {
  const auto has = [name](std::string_view part) { return name.find(part) != name.npos; };
  BuiltinEffect effect{Load::Used, Store::Always, false, true};
  if (has("cmpxchg") || has("compare_exchange") || operand != 0)
    effect.store = Store::Perhaps;
  else if (has("xchg") || has("exchange") || has("test_and_set"))
    effect.load = Load::IntoResult;
  else if (has("_load"))
    effect = {Load::IntoResult, Store::None, false, true};
  else if (has("_store") || has("_init") || has("_clear"))
    effect.load = Load::None;
  return effect;
}

}  // namespace

std::string_view builtinNameOf(const llvm::CallBase& call) {
  const llvm::Function* function = call.getCalledFunction();
  if (function == nullptr || !function->isDeclaration()) return {};
  const std::string_view name = function->getName();
  if (!name.starts_with("_Z")) return name;
  std::size_t length = 0;
  const char* first = std::from_chars(name.data() + 2, name.data() + name.size(), length).ptr;
  return name.substr(first - name.data(), length);
}

std::optional<BuiltinEffect> effectOf(const llvm::CallBase& call, unsigned operand) {
  const std::string_view name = builtinNameOf(call);
  const auto starts = [name](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [name](auto start) { return name.starts_with(start); });
  };
  const auto is = [name](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };

  if (starts({"llvm.memcpy", "llvm.memmove", "llvm.memset"}) ||
      is({"async_work_group_copy", "async_work_group_strided_copy"}))
    return BuiltinEffect{.load = operand == 1 ? Load::Used : Load::None,
                         .store = operand == 0 ? Store::Always : Store::None,
                         .isAtPointer = true,
                         .length = 2};
  if (starts({"atomic_", "atom_"})) return atomicEffect(name, operand);
  if (starts({"vload", "intel_sub_group_block_read"})) return BuiltinEffect{Load::IntoResult};
  if (starts({"vstore", "intel_sub_group_block_write"}) ||
      is({"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"}))
    return BuiltinEffect{.store = Store::Always};
  if (starts({"read_image", "write_image"})) {
    const bool reads = name.starts_with("read");
    return BuiltinEffect{.load = reads ? Load::IntoResult : Load::None,
                         .store = reads ? Store::None : Store::Always,
                         .pixels = name.ends_with("ui")  ? NumberKind::Unsigned
                                   : name.ends_with("i") ? NumberKind::Signed
                                                         : NumberKind::Float};
  }
  if (is({"__to_global", "__to_local", "__to_private", "to_global", "to_local", "to_private"}))
    return BuiltinEffect{.returnsPointer = true};
  if (starts({"get_image_", "llvm.lifetime.", "llvm.assume", "llvm.prefetch"}) ||
      is({"prefetch", "get_fence", "printf"}))
    return BuiltinEffect();
  return std::nullopt;
}

}  // namespace bufscope
