#pragma once

#include <string>
#include <string_view>

namespace bufscope::link {

/// Where a token is taken from if no file is named. Others can read a command line, but not this.
inline constexpr const char* kTokenVariable = "BUFSCOPE_TOKEN";
inline constexpr std::size_t kMaxToken = 256;

/// 128 random bits.
std::string makeToken();

/// The token in what a user typed, without a byte order mark or the space and lines around it.
/// Throws std::runtime_error, with `origin` in its text, if that is not one line of a fitting size.
std::string cleanToken(std::string_view text, const std::string& origin);

/// From `file`, or if that is empty from kTokenVariable. Empty if that is not set either.
std::string findToken(const std::string& file);

}  // namespace bufscope::link
