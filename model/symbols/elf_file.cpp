#include "model/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

#include <array>
#include <string_view>

namespace bufscope {
namespace {

constexpr std::array<std::uint32_t, 256> kCrcTable = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t remainder = byte;
    for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder & 1) * 0xedb88320U;
    table[byte] = remainder;
  }
  return table;
}();

}  // namespace

ElfFile::ElfFile(const std::string& path) : path_(path), file_(path) {}

ElfFile::~ElfFile() { elf_end(elf_); }

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  static const bool libraryReady = elf_version(EV_CURRENT) != EV_NONE;
  std::unique_ptr<ElfFile> file(new ElfFile(path));
  if (!libraryReady || !file->file_.isOpen()) return nullptr;
  file->elf_ = elf_begin(file->file_.descriptor(), ELF_C_READ_MMAP, nullptr);
  GElf_Ehdr header;
  if (elf_kind(file->elf_) != ELF_K_ELF || !gelf_getehdr(file->elf_, &header)) return nullptr;
  file->isArm_ = header.e_machine == EM_ARM;
  return file;
}

std::string ElfFile::buildId() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &bytes);
  return buildIdText(bytes, size);
}

bool ElfFile::hasDebugInfo() const {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf_, &names) != 0) return false;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS) continue;
    const char* text = elf_strptr(elf_, names, header.sh_name);
    const std::string_view name = text ? text : "";
    if (name == ".debug_info" || name == ".zdebug_info") return true;
  }
  return false;
}

std::uint32_t ElfFile::checksum() const {
  std::size_t size = 0;
  const char* bytes = elf_rawfile(elf_, &size);
  std::uint32_t crc = ~0U;
  for (std::size_t i = 0; bytes && i < size; ++i) {
    crc = kCrcTable[(crc ^ static_cast<unsigned char>(bytes[i])) & 0xff] ^ (crc >> 8);
  }
  return ~crc;
}

std::uint64_t ElfFile::codeAddress(std::uint64_t address) const {
  return isArm_ ? address & ~std::uint64_t{1} : address;
}

RangeMap<const char*> ElfFile::functionSymbols() const {
  RangeMap<const char*> symbols;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header)) continue;
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    // Global symbols follow local ones in a table, so they win among aliases.
    for (int i = 0; table && gelf_getsym(table, i, &symbol); ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const char* name = elf_strptr(elf_, header.sh_link, symbol.st_name);
      const std::uint64_t begin = codeAddress(symbol.st_value);
      if (name) symbols.add(begin, begin + symbol.st_size, name);
    }
  }
  symbols.seal();
  return symbols;
}

std::string buildIdText(const void* bytes, ssize_t size) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (ssize_t i = 0; i < size; ++i) {
    const unsigned char byte = static_cast<const unsigned char*>(bytes)[i];
    text += kDigits[byte >> 4];
    text += kDigits[byte & 15];
  }
  return text;
}

}  // namespace bufscope
