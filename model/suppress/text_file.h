#pragma once

#include <string>
#include <vector>

namespace bufscope {

/// Throws Error if it is unreadable or longer than `maxBytes`.
std::string readFileBytes(const std::string& file, std::size_t maxBytes);

/// The lines of a file or a pipe, whichever line ends and byte-order mark an editor gave it.
/// UTF-16 becomes UTF-8. Throws Error if it is unreadable, not text, or longer than `maxBytes`.
std::vector<std::string> readTextLines(const std::string& file, std::size_t maxBytes);

}  // namespace bufscope
