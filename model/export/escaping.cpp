#include "model/export/escaping.h"

#include <fmt/format.h>

#include <bit>

namespace bufscope {
namespace {

/// The length of the character that `text` begins with, or 0 if that is not UTF-8.
std::size_t characterLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const char32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  return code < least || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : length;
}

/// `appendAscii` decides what becomes of each ASCII character.
template <typename AppendAscii>
void appendRepaired(std::string& out, std::string_view text, AppendAscii appendAscii) {
  while (!text.empty()) {
    const std::size_t length = characterLength(text);
    if (length == 1)
      appendAscii(text.front());
    else
      out += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
}

}  // namespace

std::string jsonString(std::string_view text) {
  std::string json = "\"";
  appendRepaired(json, text, [&json](char character) {
    if (character == '"' || character == '\\') json += '\\';
    if (character < ' ')
      json += fmt::format("\\u{:04x}", static_cast<int>(character));
    else
      json += character;
  });
  json += '"';
  return json;
}

std::string csvField(std::string_view text) {
  constexpr std::string_view kBeginsFormula = "=+-@\t\r\n";
  std::string field;
  bool needsQuotes = false;
  // Spreadsheets may trim spaces, and in many countries they split rows at semicolons.
  bool mayBeginCell = true;
  appendRepaired(field, text, [&](char character) {
    if (mayBeginCell && kBeginsFormula.find(character) != std::string_view::npos) field += '\'';
    if (character == '"') field += '"';
    const bool splits =
        character == ';' || character == '\t' || character == '\r' || character == '\n';
    field += character < ' ' && !splits ? '?' : character;
    needsQuotes |= splits || character == ',' || character == '"';
    mayBeginCell = splits || (mayBeginCell && (character == ' ' || character == '"'));
  });
  return needsQuotes ? fmt::format("\"{}\"", field) : field;
}

}  // namespace bufscope
