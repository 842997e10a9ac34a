#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/data/stack.h"
#include "model/symbols/elf_file.h"
#include "model/symbols/range_map.h"
#include "model/symbols/unit_index.h"

namespace bufscope {

/// The DWARF of one ELF file. Uses libdw directly: libdwfl above it would ask debuginfod servers.
class DebugInfo {
 public:
  /// Null if `file` has no usable DWARF. `file` must outlive the result.
  static std::unique_ptr<DebugInfo> open(const ElfFile& file,
                                         std::span<const std::string> debugRoots);

  /// Function, file, line and column, innermost first. Empty if no unit covers `address`.
  std::vector<Frame> framesAt(std::uint64_t address);

  /// Gives the address of the function with that symbol, or 0.
  using SymbolLookup = std::function<std::uint64_t(std::string_view)>;
  /// The return addresses that tail calls have left off the stack between the call before
  /// `returnAddress` and the function `reached`, innermost first. Empty unless there is just one
  /// way.
  std::vector<std::uint64_t> tailCallsBetween(std::uint64_t returnAddress,
                                              const std::string& reached,
                                              const SymbolLookup& addressOf);

 private:
  using DwarfHandle = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

  struct Unit {
    Dwarf_Die lines;                     ///< Has the line table.
    std::optional<Dwarf_Die> functions;  ///< The same, or its half in a .dwo file. Found on demand.
  };

  explicit DebugInfo(const ElfFile& file);

  bool attachSharedFile(const ElfFile& file, std::span<const std::string> debugRoots);
  void indexUnits();
  Dwarf_Die functionsOf(Dwarf_Die unit) const;
  /// Null if no unit covers `address`.
  const UnitIndex* indexAt(std::uint64_t address);
  using Chain = std::vector<std::uint64_t>;
  void findChains(Dwarf_Die function, const UnitIndex& calledFrom, const std::string& reached,
                  const SymbolLookup& addressOf, Chain sofar, std::vector<Chain>& chains);
  const UnitIndex& indexOf(Dwarf_Die die);
  const std::string& nameOf(Dwarf_Die die, int depth = 0);
  std::string scopedNameOf(Dwarf_Die die, int depth);

  std::string directory_;
  std::unique_ptr<ElfFile> sharedFile_;
  DwarfHandle sharedDwarf_{nullptr, dwarf_end};
  DwarfHandle dwarf_;
  std::vector<Unit> units_;
  RangeMap<std::size_t> unitRanges_;
  std::unordered_map<const Dwarf_CU*, UnitIndex> indexes_;
  std::unordered_map<const void*, std::string> names_;
};

}  // namespace bufscope
