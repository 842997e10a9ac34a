#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bufscope {

inline constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxSourceLineBytes = 2000;

/// The lines of a text file as valid UTF-8, without line ends, each cut to kMaxSourceLineBytes.
/// Nothing if the file is missing, not regular, binary or larger than kMaxSourceBytes.
std::optional<std::vector<std::string>> readSourceLines(const std::string& path);
/// The same of a file's bytes.
std::optional<std::vector<std::string>> sourceLinesIn(std::string_view text);

/// Whether the file behind any links is named as source code is. Debug information can name any.
bool isSourceFile(const std::string& path);

/// Whether `source` was modified after `module`. False if either is missing.
bool isNewerThan(const std::string& source, const std::string& module);

}  // namespace bufscope
