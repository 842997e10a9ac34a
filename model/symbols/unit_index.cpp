#include "model/symbols/unit_index.h"

#include <dwarf.h>

#include <algorithm>
#include <functional>

namespace bufscope {
namespace {

constexpr std::size_t kUnit = 0;
constexpr int kMaxDepth = 512;  // A damaged file must not overflow the stack.

bool hasCode(Dwarf_Die& die) {
  return dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges);
}

}  // namespace

void addCodeRanges(Dwarf_Die& die, std::size_t value, RangeMap<std::size_t>& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
    if (begin != 0) ranges.add(begin, end, value);
  }
}

UnitIndex::UnitIndex(Dwarf_Die unit) : dwarf_(dwarf_cu_getdwarf(unit.cu)), functions_(1) {
  addChildren(unit, nullptr, kUnit, 0);
  for (Function& function : functions_) function.inlined.seal();
}

void UnitIndex::addChildren(Dwarf_Die& parent, void* scope, std::size_t caller, int depth) {
  Dwarf_Die die;
  if (depth > kMaxDepth || dwarf_child(&parent, &die) != 0) return;
  do {
    switch (dwarf_tag(&die)) {
      case DW_TAG_namespace:
      case DW_TAG_module:
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
        if (scope) nestings_.push_back({die.addr, scope});
        addChildren(die, die.addr, kUnit, depth + 1);
        break;
      case DW_TAG_subprogram:
        if (scope) nestings_.push_back({die.addr, scope});
        addChildren(die, die.addr, addFunction(die, kUnit), depth + 1);
        break;
      case DW_TAG_inlined_subroutine:
        if (caller != kUnit) addChildren(die, scope, addFunction(die, caller), depth + 1);
        break;
      case DW_TAG_call_site:
      case DW_TAG_GNU_call_site:
        addCallSite(die);
        break;
      case DW_TAG_lexical_block:
      case DW_TAG_try_block:
      case DW_TAG_catch_block:
        addChildren(die, scope, caller, depth + 1);
        break;
      default:
        break;
    }
  } while (dwarf_siblingof(&die, &die) == 0);
}

std::size_t UnitIndex::addFunction(Dwarf_Die& die, std::size_t caller) {
  if (!hasCode(die)) return caller;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  if (dwarf_lowpc(&die, &begin) == 0 && begin == 0 && dwarf_highpc(&die, &end) == 0) {
    discardedEnd_ = std::max<std::uint64_t>(discardedEnd_, end);
    return caller;
  }
  const std::size_t index = functions_.size();
  functions_.push_back({die.addr});
  addCodeRanges(die, index, functions_[caller].inlined);
  return index;
}

void UnitIndex::addCallSite(Dwarf_Die& die) {
  Dwarf_Attribute value;
  // DWARF 5 has its own names for what was GNU's extension.
  const auto either = [&](unsigned standard, unsigned gnu) {
    return dwarf_attr(&die, dwarf_hasattr(&die, standard) ? standard : gnu, &value);
  };
  Dwarf_Die callee;
  Dwarf_Addr address = 0;
  if (!dwarf_formref_die(either(DW_AT_call_origin, DW_AT_abstract_origin), &callee)) return;
  if (dwarf_formaddr(either(DW_AT_call_return_pc, DW_AT_low_pc), &address) != 0) {
    if (dwarf_formaddr(dwarf_attr(&die, DW_AT_call_pc, &value), &address) != 0) return;
    address += 2;  // Within the shortest jump.
  }
  if (either(DW_AT_call_tail_call, DW_AT_GNU_tail_call) != nullptr)
    tailCalls_.push_back({address, callee});
  else
    callees_[address] = callee.addr;
}

std::optional<Dwarf_Die> UnitIndex::calleeAt(std::uint64_t returnAddress) const {
  const auto found = callees_.find(returnAddress);
  return found != callees_.end() ? dieAt(found->second) : std::nullopt;
}

std::optional<Dwarf_Die> UnitIndex::dieAt(void* address) const {
  Dwarf_Die die;
  if (!dwarf_die_addr_die(dwarf_, address, &die)) return std::nullopt;
  return die;
}

std::vector<Dwarf_Die> UnitIndex::functionsAt(std::uint64_t address) const {
  std::vector<Dwarf_Die> chain;
  for (const std::size_t* index = &kUnit; (index = functions_[*index].inlined.find(address));) {
    if (const auto die = dieAt(functions_[*index].die)) chain.push_back(*die);
  }
  return chain;
}

std::optional<Dwarf_Die> UnitIndex::scopeOf(const Dwarf_Die& die) const {
  const auto found = std::partition_point(nestings_.begin(), nestings_.end(), [&](Nesting each) {
    return std::less<>()(each.die, die.addr);
  });
  if (found == nestings_.end() || found->die != die.addr) return std::nullopt;
  return dieAt(found->scope);
}

}  // namespace bufscope
