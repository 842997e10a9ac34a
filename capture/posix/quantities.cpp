#include "capture/posix/quantities.h"

#include <strings.h>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <stdexcept>
#include <string_view>

namespace bufscope::posix {
namespace {

struct Unit {
  std::string_view names;  ///< Each between spaces.
  double worth;
};

/// Negative if the text is no number with one of the units.
double quantityOf(std::string text, std::initializer_list<Unit> units) {
  std::erase(text, ' ');
  for (char& letter : text)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  const char* const end = text.data() + text.size();
  std::uint64_t whole = 0;
  auto [rest, error] = std::from_chars(text.data(), end, whole);
  if (error != std::errc()) return -1;
  // By hand, since strtod would follow the locale's decimal mark.
  auto number = static_cast<double>(whole);
  double place = 1;
  if (rest != end && *rest == '.')
    for (++rest; rest != end && *rest >= '0' && *rest <= '9'; ++rest)
      number += (*rest - '0') * (place /= 10);
  const std::string name = " " + std::string(rest, end) + " ";
  for (const Unit& unit : units)
    if (unit.names.find(name) != std::string_view::npos) return number * unit.worth;
  return -1;
}

double bytesOf(const std::string& text) {
  return quantityOf(
      text, {{"  b ", 1}, {" k kb kib ", 0x1p10}, {" m mb mib ", 0x1p20}, {" g gb gib ", 0x1p30}});
}

}  // namespace

std::uint64_t parseSize(const std::string& text, const std::string& option, const char* least) {
  const double bytes = bytesOf(text);
  if (bytes < bytesOf(least) || bytes > 0x1p40)
    throw std::runtime_error(option + " cannot be '" + text + "'; it takes a size from " + least +
                             " to 1024G, such as 64M");
  return static_cast<std::uint64_t>(bytes);
}

std::uint64_t parseDuration(const std::string& text, const std::string& option) {
  constexpr double kDay = 86'400;
  const double seconds = quantityOf(
      text, {{" ms ", 1e-3}, {"  s sec ", 1}, {" m min ", 60}, {" h ", 3600}, {" d ", kDay}});
  if (seconds < 1e-3 || seconds > 1000 * kDay)
    throw std::runtime_error(option + " cannot be '" + text +
                             "'; it takes a time from 1ms to 1000d, such as 90s, 30m or 8h");
  return static_cast<std::uint64_t>(seconds * 1e9);
}

std::uint32_t parseCountOrAll(const std::string& text, const std::string& option) {
  if (strcasecmp(text.c_str(), "all") == 0) return UINT32_MAX;
  const double count = quantityOf(text, {{"  ", 1}});
  if (count < 1 || count > 1e5 || count != std::floor(count))
    throw std::runtime_error(option + " cannot be '" + text +
                             "'; it takes a number from 1 to 100000, or all");
  return static_cast<std::uint32_t>(count);
}

std::uint32_t parsePercent(const std::string& text, const std::string& option) {
  const double percent = quantityOf(text, {{"  % ", 1}});
  if (percent < 0 || percent > 100)
    throw std::runtime_error(option + " cannot be '" + text +
                             "'; it takes a percentage from 0 to 100, such as 5");
  return static_cast<std::uint32_t>(std::lround(percent * 100));
}

}  // namespace bufscope::posix
