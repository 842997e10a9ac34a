#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>

#include "model/data/unicode.h"

namespace bufscope {

/// Markup. Text gets into it only through add(), and so always stays text.
class Html {
 public:
  /// `pattern` is markup. The arguments are escaped, unless they are numbers or Html.
  template <typename... Arguments>
  Html& add(const char* pattern, const Arguments&... arguments) {
    markup_ += fmt::format(fmt::runtime(pattern), escaped(arguments)...);
    return *this;
  }

  const std::string& markup() const { return markup_; }

 private:
  template <typename Number>
  requires std::is_arithmetic_v<Number>
  static Number escaped(Number number) { return number; }

  static std::string_view escaped(const Html& inner) { return inner.markup_; }

  static std::string escaped(std::string_view text) {
    std::string safe;
    appendRepaired(safe, text, [&safe](char character) {
      if (std::string_view("<>&\"'").find(character) != std::string_view::npos)
        safe += fmt::format("&#{};", static_cast<int>(character));
      else
        safe += (character < ' ' && character != '\t') || character == '\x7f' ? '?' : character;
    });
    return safe;
  }

  std::string markup_;
};

}  // namespace bufscope
