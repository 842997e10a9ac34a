#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace bufscope {

/// Text from a capture, made unable to move the cursor or recolour a terminal.
inline std::string printable(std::string_view text) {
  std::string safe(text);
  for (char& character : safe)
    if ((static_cast<unsigned char>(character) < ' ' && character != '\t') || character == '\x7f')
      character = '?';
  return safe;
}

/// With a terminal's SGR `style`.
inline std::string painted(std::string_view text, std::string_view style, bool colour) {
  return colour ? "\033[" + std::string(style) + 'm' + std::string(text) + "\033[0m"
                : std::string(text);
}

/// Lines of at most 100 columns, the first begun with `lead` and the others indented as far.
inline std::string wrapped(std::string_view lead, std::string_view text) {
  constexpr std::size_t kWidth = 100;
  std::string result(lead);
  std::size_t column = lead.size();
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (column > lead.size() && column + 1 + word.size() > kWidth) {
      result.append("\n").append(lead.size(), ' ');
      column = lead.size();
    }
    if (column > lead.size()) result += ' ';
    result += printable(word);
    column += word.size() + (column > lead.size() ? 1 : 0);
  }
  return result + '\n';
}

}  // namespace bufscope
