#include "capture/probe/driver_words.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace bufscope::probe {
namespace {

constexpr off_t kMostAtOnce = 64 << 10;

/// Empty for any other line, such as "Unknown RUSTICL_DEBUG flag found" from Rusticl before 24.3.
std::string_view hintIn(std::string_view line) {
  if (line.ends_with(" ===")) line.remove_suffix(4);
  for (const std::string_view start : {"=== Rusticl perf warning: ", "Performance hint: "})
    if (line.starts_with(start)) return line.substr(start.size());
  return {};
}

/// They are the probe's own, and would make like objects seem to differ.
std::string withoutAddresses(std::string text) {
  for (auto at = text.find(" 0x"); at != std::string::npos; at = text.find(" 0x", at))
    text.erase(at, text.find_first_not_of("0123456789abcdefABCDEF", at + 3) - at);
  return text;
}

}  // namespace

DriverWords::DriverWords() : log_(memfd_create("driver words", MFD_CLOEXEC)) {
  if (!log_) return;
  dup2(log_.get(), STDERR_FILENO);
  const char* chosen = std::getenv("RUSTICL_DEBUG");
  const std::string others = chosen != nullptr && *chosen != '\0' ? chosen + std::string(",") : "";
  setenv("RUSTICL_DEBUG", (others + "perfspam").c_str(), 1);
}

void DriverWords::notify(const char* text, const void* /*level*/, std::size_t /*size*/,
                         void* /*data*/) {
  if (text != nullptr) posix::writeAll(STDERR_FILENO, text + std::string("\n"));
}

std::string DriverWords::take() {
  const off_t end = lseek(log_.get(), 0, SEEK_CUR);
  if (end <= taken_) return "";
  std::string fresh(static_cast<std::size_t>(std::min(end - taken_, kMostAtOnce)), '\0');
  if (pread(log_.get(), fresh.data(), fresh.size(), std::exchange(taken_, end)) <= 0) return "";

  std::string said;
  std::istringstream lines(fresh);
  for (std::string line; std::getline(lines, line);) {
    const std::string hint = withoutAddresses(std::string(hintIn(line)));
    if (said.find(hint) == std::string::npos) said += (said.empty() ? "" : "; ") + hint;
  }
  return said;
}

}  // namespace bufscope::probe
