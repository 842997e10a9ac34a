#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bufscope {

/// The length of the character that `text` begins with, or 0 if that is not UTF-8.
std::size_t utf8CharacterLength(std::string_view text);

/// Appends valid UTF-8. `appendAscii` decides what becomes of each ASCII character.
template <typename AppendAscii>
void appendRepaired(std::string& out, std::string_view text, AppendAscii appendAscii) {
  while (!text.empty()) {
    const std::size_t length = utf8CharacterLength(text);
    if (length == 1)
      appendAscii(text.front());
    else
      out += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
}

/// What a file's byte-order mark says: UTF-16 in either order, or else UTF-8.
class TextEncoding {
 public:
  explicit TextEncoding(std::string_view bytes);

  /// 0 if there is no mark.
  std::size_t markLength() const { return markLength_; }

  // Empty if UTF-16 is involved and the text is malformed. UTF-8 passes unchecked.
  std::optional<std::string> toUtf8(std::string_view bytes) const;
  std::optional<std::string> fromUtf8(std::string_view text) const;

 private:
  const char* utf16_ = nullptr;
  std::size_t markLength_ = 0;
};

}  // namespace bufscope
