#include "model/suppress/suppression.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

namespace bufscope {
namespace {

bool fits(const std::string& pattern, const std::string& text) {
  return !text.empty() && fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

/// A pattern may leave out leading folders, so that it holds in any checkout.
bool fitsPath(std::string pattern, const std::string& path) {
  while (pattern.starts_with("./")) pattern.erase(0, 2);
  if (pattern.empty() || pattern.ends_with('/')) pattern += '*';
  const std::string normal = std::filesystem::path(path).lexically_normal();
  return fits(pattern, normal) || fits("*/" + pattern, normal);
}

std::string patternFor(std::string_view value) {
  // Four of these, with every byte escaped, still fit on a line.
  constexpr std::size_t kMaxBytes = 480;
  std::size_t kept = std::min(value.size(), kMaxBytes);
  while (kept > 0 && kept < value.size() && (value[kept] & 0xc0) == 0x80) --kept;

  std::string pattern;
  bool needsQuotes = value.ends_with(',') || value.ends_with(';');
  for (const char character : value.substr(0, kept)) {
    const auto byte = static_cast<unsigned char>(character);
    const auto isAmong = [character](std::string_view set) {
      return set.find(character) != std::string_view::npos;
    };
    if (isAmong("*?[]\\\"")) pattern += '\\';
    pattern += byte < ' ' || byte == 0x7f ? '?' : character;
    needsQuotes |= isAmong(" \"'#=") || byte > 0x7f;
  }
  if (kept < value.size()) pattern += '*';
  return needsQuotes ? fmt::format("\"{}\"", pattern) : pattern;
}

}  // namespace

bool Suppression::covers(const Subject& subject) const {
  const auto fitsBuffer = [this](const std::string& name) { return fits(buffer, name); };
  const auto fitsPlace = [this](const auto& place) {
    return (file.empty() || fitsPath(file, place.file)) &&
           (function.empty() || fits(function, place.function)) &&
           (module.empty() || fitsPath(module, place.module));
  };
  return (rule.empty() || fits(rule, subject.rule)) &&
         (fitsPlace(subject) || std::ranges::any_of(subject.helpers, fitsPlace)) &&
         (buffer.empty() || std::ranges::any_of(subject.buffers, fitsBuffer) ||
          std::ranges::any_of(subject.innerNames, fitsBuffer));
}

std::string entryFor(const Subject& subject) {
  std::string entry = "rule=" + subject.rule;
  const auto add = [&entry](std::string_view key, const std::string& value) {
    if (!value.empty()) entry += fmt::format(" {}={}", key, patternFor(value));
  };
  add("file", subject.file);
  add("module", subject.module);
  add("function", subject.function);
  if (!subject.buffers.empty()) add("buffer", subject.buffers.front());
  return entry;
}

}  // namespace bufscope
