#include "model/symbols/source_file.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string_view>

#include "model/data/unicode.h"
#include "model/data/wording.h"
#include "model/symbols/regular_file.h"

namespace bufscope {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
// One byte for one byte, so that the compiler's columns still hold in a Latin-1 file.
constexpr std::string_view kReplacement = "?";

std::string cleanLine(std::string_view raw) {
  if (raw.ends_with('\r')) raw.remove_suffix(1);
  std::string line;
  while (!raw.empty()) {
    const std::size_t length = utf8CharacterLength(raw);
    const std::string_view character = length != 0 ? raw.substr(0, length) : kReplacement;
    if (line.size() + character.size() > kMaxSourceLineBytes) break;
    line += character;
    raw.remove_prefix(character.size());
  }
  return line;
}

}  // namespace

std::optional<std::vector<std::string>> readSourceLines(const std::string& path) {
  const RegularFile file(path);
  if (!file.isOpen() || file.size() > kMaxSourceBytes) return std::nullopt;
  std::string bytes(file.size(), '\0');
  return file.read(bytes) ? sourceLinesIn(bytes) : std::nullopt;
}

std::optional<std::vector<std::string>> sourceLinesIn(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.push_back(cleanLine(line));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

bool isSourceFile(const std::string& path) {
  constexpr std::string_view kExtensions =
      " .c .cc .cp .cpp .cxx .c++ .cppm .ixx .h .hh .hpp .hxx .h++ .inc .inl .ipp .tcc .tpp .txx "
      ".cl .cu .cuh .hip .m .mm .s .rs .go .zig .d .nim .swift .vala .adb .pas .f .for .f90 .f95 "
      ".f03 .f08 .py .pyx .pxd .l .y ";
  std::error_code error;
  const std::string extension = inLowerCase(std::filesystem::canonical(path, error).extension());
  return kExtensions.find(" " + extension + " ") != std::string_view::npos;
}

bool isNewerThan(const std::string& source, const std::string& module) {
  std::error_code sourceError;
  std::error_code moduleError;
  const auto saved = std::filesystem::last_write_time(source, sourceError);
  const auto built = std::filesystem::last_write_time(module, moduleError);
  return !sourceError && !moduleError && saved > built;
}

}  // namespace bufscope
