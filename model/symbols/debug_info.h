#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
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
