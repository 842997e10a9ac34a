#pragma once

#include <string>
#include <string_view>

// Text from a capture, as valid UTF-8 that its reader can take for nothing but text.
namespace bufscope {

/// With its quotes.
std::string jsonString(std::string_view text);
/// Quoted as RFC 4180 asks. What a spreadsheet would run as a formula gets a leading apostrophe.
std::string csvField(std::string_view text);

}  // namespace bufscope
