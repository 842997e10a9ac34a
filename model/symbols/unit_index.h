#pragma once

#include <elfutils/libdw.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "model/symbols/range_map.h"

namespace bufscope {

/// Adds the code that `die` covers, less any that the linker discarded and left at address zero.
void addCodeRanges(Dwarf_Die& die, std::size_t value, RangeMap<std::size_t>& ranges);

/// The functions and scopes of one DWARF unit, gathered in one pass. libdw's own queries for them
/// walk the unit again on every call.
class UnitIndex {
 public:
  explicit UnitIndex(Dwarf_Die unit);

  /// The function that holds `address`, then each call inlined there, outermost first.
  std::vector<Dwarf_Die> functionsAt(std::uint64_t address) const;
  struct CallSite {
    std::uint64_t returnAddress = 0;
    Dwarf_Die callee;
  };
  /// The function that is called just before `returnAddress`, where optimised code tells.
  std::optional<Dwarf_Die> calleeAt(std::uint64_t returnAddress) const;
  /// The jumps with which functions end, and which leave no frame.
  const std::vector<CallSite>& tailCalls() const { return tailCalls_; }

  /// The namespace, class or function in which `die` is declared.
  std::optional<Dwarf_Die> scopeOf(const Dwarf_Die& die) const;
  /// Whether a discarded function, laid out from zero, is long enough to reach `address`. Its rows
  /// are then mixed with the real ones in the line table.
  bool isShadowed(std::uint64_t address) const { return address < discardedEnd_; }

 private:
  struct Function {
    void* die = nullptr;
    RangeMap<std::size_t> inlined;  ///< Indices into `functions_`.
  };
  struct Nesting {
    void* die;
    void* scope;
  };

  void addChildren(Dwarf_Die& parent, void* scope, std::size_t caller, int depth);
  std::size_t addFunction(Dwarf_Die& die, std::size_t caller);
  void addCallSite(Dwarf_Die& die);
  std::optional<Dwarf_Die> dieAt(void* address) const;

  Dwarf* dwarf_;
  std::vector<Function> functions_;  ///< The first stands for the unit, and holds the outermost.
  std::vector<Nesting> nestings_;    ///< In file order, so sorted by `die`.
  std::unordered_map<std::uint64_t, void*> callees_;
  std::vector<CallSite> tailCalls_;
  std::uint64_t discardedEnd_ = 0;
};

}  // namespace bufscope
