#pragma once

#include <string>
#include <string_view>

namespace bufscope {

/// The frame, which must be whole, as a session stores it: chunks have a table of their own.
std::string withoutChunks(std::string_view frame);

}  // namespace bufscope
