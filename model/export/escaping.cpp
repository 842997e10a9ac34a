#include "model/export/escaping.h"

#include <fmt/format.h>

#include "model/data/unicode.h"

namespace bufscope {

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
