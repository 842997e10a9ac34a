#include "model/query/ruler_ticks.h"

#include <string_view>

#include "model/data/wording.h"

namespace bufscope {
namespace {

struct Unit {
  Time size;
  std::string_view name;
};

constexpr Unit kSecond{1'000'000'000, "s"};

Time roundStep(Time atLeast) {
  for (Time decade = 1;; decade *= 10) {
    for (const Time multiple : {1, 2, 5})
      if (decade * multiple >= atLeast) return decade * multiple;
  }
}

/// The largest unit in which the step needs at most one decimal.
Unit unitFor(Time step) {
  for (const Unit unit : {kSecond, Unit{1'000'000, "ms"}, Unit{1'000, "µs"}})
    if (step >= unit.size / 10) return unit;
  return {1, "ns"};
}

/// With as many decimals as tell multiples of `precision` apart.
std::string inUnit(Time time, Unit unit, Time precision) {
  std::string text = countText(static_cast<std::uint64_t>(time / unit.size));
  if (precision < unit.size) text += '.';
  for (Time digit = unit.size; digit > precision; digit /= 10)
    text += static_cast<char>('0' + time % digit / (digit / 10));
  return text.append(" ").append(unit.name);
}

}  // namespace

RulerTicks rulerTicks(const TimeScale& scale, double minimumSpacing) {
  constexpr Time kMostStepsFromZero = 2000;
  const Time from = std::max<Time>(scale.range.from, 0);
  const Time spacing = scale.timeFor(std::min(minimumSpacing, scale.width));
  RulerTicks ruler{.step = roundStep(spacing)};
  const Unit unit = unitFor(ruler.step);

  Time base = 0;
  if (scale.range.to / ruler.step > kMostStepsFromZero) {
    Time decade = 1;
    while (decade < scale.range.length()) decade *= 10;
    base = from / decade * decade;
    if (base > 0) ruler.base = inUnit(base, kSecond, decade);
  }
  const std::string sign = base > 0 ? "+" : "";
  const Time first = (from + ruler.step - 1) / ruler.step * ruler.step;
  for (Time time = first; time <= scale.range.to; time += ruler.step)
    ruler.ticks.push_back({time, sign + inUnit(time - base, unit, ruler.step)});
  return ruler;
}

}  // namespace bufscope
