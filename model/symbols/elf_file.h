#pragma once

#include <libelf.h>

#include <cstdint>
#include <memory>
#include <string>

#include "model/symbols/range_map.h"
#include "model/symbols/regular_file.h"

namespace bufscope {

/// An ELF file of any class and architecture.
class ElfFile {
 public:
  /// Null unless `path` is a regular file in the ELF format.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  ~ElfFile();

  Elf* handle() const { return elf_; }
  const std::string& path() const { return path_; }
  /// Lower-case hex, or empty.
  std::string buildId() const;
  bool hasDebugInfo() const;
  /// The CRC-32 of the whole file, as .gnu_debuglink records it.
  std::uint32_t checksum() const;
  /// `address` without the bit that marks Thumb code on 32-bit ARM.
  std::uint64_t codeAddress(std::uint64_t address) const;
  /// Mangled names, which live as long as this file. Symbols without a size are left out.
  RangeMap<const char*> functionSymbols() const;

 private:
  explicit ElfFile(const std::string& path);

  std::string path_;
  RegularFile file_;
  Elf* elf_ = nullptr;
  bool isArm_ = false;
};

/// The text form of a build id. Empty if `size` is not positive.
std::string buildIdText(const void* bytes, ssize_t size);

}  // namespace bufscope
