#pragma once

#include <cstdint>
#include <string>

// Sizes, times and shares as people type them, in any letter case. All throw std::runtime_error,
// which names `option`.
namespace bufscope::posix {

/// "500K", "1.5 GiB", or bytes. From `least` to 1024G.
std::uint64_t parseSize(const std::string& text, const std::string& option, const char* least);

/// "90", "90s", "500ms", "30m", "8h" or "2d", in nanoseconds.
std::uint64_t parseDuration(const std::string& text, const std::string& option);
/// From 1, or "all" for UINT32_MAX.
std::uint32_t parseCountOrAll(const std::string& text, const std::string& option);
/// "5", "0.5%" or "100", in hundredths of a percent.
std::uint32_t parsePercent(const std::string& text, const std::string& option);

}  // namespace bufscope::posix
