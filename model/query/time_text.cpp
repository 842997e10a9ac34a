#include "model/query/time_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/data/wording.h"

namespace bufscope {

std::string waitText(const WaitTimes& wait) {
  const char* untimed = "cannot be split, for lack of device times";
  if (wait.unsplit == wait.duration && wait.unsplit != 0) return fmt::format("it {}", untimed);
  std::string text = "no waiting for earlier commands";
  if (wait.earlier != 0) text = durationText(wait.earlier) + " waiting for earlier commands";
  if (wait.behindRan > 0)
    text += fmt::format(
        " ({} ran for {})",
        wait.behind.starts_with("clEnqueue") ? wait.behind : "kernel '" + wait.behind + "'",
        durationText(wait.behindRan));
  text += fmt::format(", {} of its own", durationText(wait.own()));
  if (wait.unsplit != 0) text += fmt::format("; {} {}", durationText(wait.unsplit), untimed);
  return text;
}

std::string splitText(const TimeParts& split, Time duration) {
  std::array<std::size_t, kTimeParts> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return split.parts[i]; });
  std::vector<std::string> shares;
  for (const std::size_t i : order) {
    const double percent =
        std::round(100 * static_cast<double>(split.parts[i]) / static_cast<double>(duration));
    if (percent >= 1) shares.push_back(fmt::format("{} {:.0f}%", kTimePartWords[i], percent));
  }
  return fmt::format("{}", fmt::join(shares, ", "));
}

}  // namespace bufscope
