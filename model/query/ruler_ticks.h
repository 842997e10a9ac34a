#pragma once

#include <string>
#include <vector>

#include "model/query/time_scale.h"

namespace bufscope {

struct Tick {
  Time time = 0;
  std::string label;
};

/// Ticks in 1-2-5 steps, all in one unit.
struct RulerTicks {
  Time step = 1;
  std::string base;  ///< At deep zoom, the time from which the labels count. Otherwise empty.
  std::vector<Tick> ticks;
};

RulerTicks rulerTicks(const TimeScale& scale, double minimumSpacing);

}  // namespace bufscope
