#include "model/symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include <filesystem>
#include <string_view>

#include "model/symbols/debug_file.h"
#include "model/symbols/function_name.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxReferences = 32;  // A damaged file can hold a cycle.

std::string_view textOf(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute value;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, attribute, &value));
  return text ? text : "";
}

std::optional<Dwarf_Word> numberOf(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr(&die, attribute, &value), &number) != 0) return std::nullopt;
  return number;
}

/// Follows an inlined call or an out-of-line definition to the entry inside its class or namespace.
Dwarf_Die declarationOf(Dwarf_Die die) {
  for (int step = 0; step < kMaxReferences; ++step) {
    Dwarf_Attribute reference;
    Dwarf_Die target;
    const bool refers = dwarf_attr(&die, DW_AT_abstract_origin, &reference) ||
                        dwarf_attr(&die, DW_AT_specification, &reference) ||
                        dwarf_attr(&die, DW_AT_signature, &reference);
    if (!refers || !dwarf_formref_die(&reference, &target)) break;
    die = target;
  }
  return die;
}

Frame frameAt(Dwarf_Die& unit, const char* file, int line, int column) {
  // Line 0 marks code that the optimiser merged from several lines.
  if (!file || line <= 0) return {};
  // libdw has already put a relative compilation directory in front of the names under it.
  const fs::path directory = textOf(unit, DW_AT_comp_dir);
  const fs::path path = directory.is_absolute() ? directory / file : fs::path(file);
  return {.file = path.lexically_normal(), .line = line, .column = column};
}

Frame lineAt(Dwarf_Die& unit, std::uint64_t address) {
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  int column = 0;
  if (!row || dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0) return {};
  return frameAt(unit, dwarf_linesrc(row, nullptr, nullptr), line, column);
}

Frame callSiteOf(Dwarf_Die& unit, Dwarf_Die& inlined) {
  Dwarf_Files* files = nullptr;
  const auto file = numberOf(inlined, DW_AT_call_file);
  if (!file || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return frameAt(unit, dwarf_filesrc(files, *file, nullptr, nullptr),
                 static_cast<int>(numberOf(inlined, DW_AT_call_line).value_or(0)),
                 static_cast<int>(numberOf(inlined, DW_AT_call_column).value_or(0)));
}

bool isSpecialFile(const fs::path& path) {
  std::error_code error;
  return fs::is_other(path, error);
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& file)
    : directory_(realDirectoryOf(file)),
      dwarf_(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr), dwarf_end) {}

std::unique_ptr<DebugInfo> DebugInfo::open(const ElfFile& file,
                                           std::span<const std::string> debugRoots) {
  if (!file.hasDebugInfo()) return nullptr;
  std::unique_ptr<DebugInfo> info(new DebugInfo(file));
  if (!info->dwarf_ || !info->attachSharedFile(file, debugRoots)) return nullptr;
  info->indexUnits();
  return info;
}

// Left to itself, libdw would open whatever the link names, and not check its build id.
bool DebugInfo::attachSharedFile(const ElfFile& file, std::span<const std::string> debugRoots) {
  const char* name = nullptr;
  const void* buildId = nullptr;
  const ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf_.get(), &name, &buildId);
  if (size <= 0) return size == 0;
  sharedFile_ = findSharedDebugFile(file, name, buildIdText(buildId, size), debugRoots);
  if (!sharedFile_) return false;
  sharedDwarf_.reset(dwarf_begin_elf(sharedFile_->handle(), DWARF_C_READ, nullptr));
  if (!sharedDwarf_) return false;
  dwarf_setalt(dwarf_.get(), sharedDwarf_.get());
  return true;
}

// libdw finds units through .debug_aranges, which Clang does not emit.
void DebugInfo::indexUnits() {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  std::uint8_t type = 0;
  while (dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, &type, &die, nullptr) == 0) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    addCodeRanges(die, units_.size(), unitRanges_);
    units_.push_back({die});
  }
  unitRanges_.seal();
}

Dwarf_Die DebugInfo::functionsOf(Dwarf_Die unit) const {
  const bool standard = dwarf_hasattr(&unit, DW_AT_dwo_name);
  if (!standard && !dwarf_hasattr(&unit, DW_AT_GNU_dwo_name)) return unit;
  // libdw opens the .dwo file itself, at one of these paths, and would block on a FIFO.
  Dwarf_Attribute value;
  const char* name =
      dwarf_formstring(dwarf_attr(&unit, standard ? DW_AT_dwo_name : DW_AT_GNU_dwo_name, &value));
  const char* compiledIn = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &value));
  const fs::path home = directory_;
  if (!name || isSpecialFile(home / name)) return unit;
  if (compiledIn && isSpecialFile(home / compiledIn / name)) return unit;
  Dwarf_Die split{};
  dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
  return split.addr ? split : unit;
}

const UnitIndex& DebugInfo::indexOf(Dwarf_Die die) {
  Dwarf_Die unit = die;
  dwarf_diecu(&die, &unit, nullptr, nullptr);
  return indexes_.try_emplace(die.cu, unit).first->second;
}

const std::string& DebugInfo::nameOf(Dwarf_Die die, int depth) {
  const Dwarf_Die declaration = declarationOf(die);
  if (const auto known = names_.find(declaration.addr); known != names_.end()) return known->second;
  std::string name;
  if (dwarf_tag(&die) == DW_TAG_subprogram || dwarf_tag(&die) == DW_TAG_inlined_subroutine) {
    std::string_view symbol = textOf(die, DW_AT_linkage_name);
    if (symbol.empty()) symbol = textOf(die, DW_AT_MIPS_linkage_name);
    if (symbol.starts_with("_Z")) name = functionNameOfSymbol(symbol);
  }
  // GCC gives local functions no symbol here, and the demangler rejects some that it does give.
  if (name.empty() || name.starts_with("_Z")) name = scopedNameOf(declaration, depth);
  return names_[declaration.addr] = std::move(name);
}

std::string DebugInfo::scopedNameOf(Dwarf_Die die, int depth) {
  std::string name(textOf(die, DW_AT_name));
  if (name.empty() && dwarf_tag(&die) == DW_TAG_subprogram) return name;
  std::optional<Dwarf_Die> scope = indexOf(die).scopeOf(die);
  if (!scope || depth > kMaxReferences) return name;

  // Both compilers describe a lambda as a class with no name that could be written in C++.
  const std::string_view outerName = textOf(*scope, DW_AT_name);
  if (name.starts_with("operator()") && dwarf_tag(&*scope) != DW_TAG_namespace &&
      (outerName.empty() || outerName.starts_with("<lambda"))) {
    name = kLambdaName;
    scope = indexOf(*scope).scopeOf(*scope);
    if (!scope) return name;
  }
  const std::string& outer = nameOf(*scope, depth + 1);
  return outer.empty() || name.empty() ? outer + name : outer + "::" + name;
}

const UnitIndex* DebugInfo::indexAt(std::uint64_t address) {
  const std::size_t* found = unitRanges_.find(address);
  if (!found) return nullptr;
  Unit& unit = units_[*found];
  if (!unit.functions) unit.functions = functionsOf(unit.lines);
  return &indexOf(*unit.functions);
}

void DebugInfo::findChains(Dwarf_Die function, const UnitIndex& calledFrom,
                           const std::string& reached, const SymbolLookup& addressOf, Chain sofar,
                           std::vector<Chain>& chains) {
  constexpr std::size_t kLongestChain = 3;
  const std::string name = nameOf(function);
  if (name == reached) return chains.push_back(std::move(sofar));
  if (sofar.size() == kLongestChain || chains.size() > 1) return;
  const std::string_view symbol = textOf(function, DW_AT_linkage_name);
  const UnitIndex* home = dwarf_hasattr(&function, DW_AT_declaration)
                              ? indexAt(addressOf(symbol.empty() ? name : symbol))
                              : &calledFrom;
  if (home == nullptr) return;
  sofar.insert(sofar.begin(), 0);
  for (const auto& [address, callee] : home->tailCalls()) {
    const std::vector<Dwarf_Die> around = home->functionsAt(address - 1);
    if (around.empty() || nameOf(around.front()) != name) continue;
    sofar.front() = address;
    findChains(callee, *home, reached, addressOf, sofar, chains);
  }
}

std::vector<std::uint64_t> DebugInfo::tailCallsBetween(std::uint64_t returnAddress,
                                                       const std::string& reached,
                                                       const SymbolLookup& addressOf) {
  const UnitIndex* index = indexAt(returnAddress - 1);
  const auto callee = index != nullptr ? index->calleeAt(returnAddress) : std::nullopt;
  std::vector<Chain> chains;
  if (callee) findChains(*callee, *index, reached, addressOf, {}, chains);
  return chains.size() == 1 ? chains.front() : Chain();
}

std::vector<Frame> DebugInfo::framesAt(std::uint64_t address) {
  const UnitIndex* found = indexAt(address);
  if (found == nullptr) return {};
  const UnitIndex& index = *found;
  Unit& unit = units_[*unitRanges_.find(address)];
  std::vector<Dwarf_Die> functions = index.functionsAt(address);
  std::vector<Frame> frames{index.isShadowed(address) ? Frame{} : lineAt(unit.lines, address)};
  while (!functions.empty()) {
    frames.back().function = nameOf(functions.back());
    if (functions.size() > 1) frames.push_back(callSiteOf(unit.lines, functions.back()));
    functions.pop_back();
  }
  return frames;
}

}  // namespace bufscope
