#pragma once

#include <string>

#include "model/data/time_split.h"

// Where the time went, in the same words for reports and the window.
namespace bufscope {

inline constexpr std::array<std::string_view, kTimeParts> kTimePartWords{
    "kernels",
    "copies",
    "cache maintenance",
    "maps and other commands",
    "bufscope's checks",
    "waiting with no device times",
    "idle",
    "host work"};

/// "9.8 ms waiting for earlier commands (kernel 'blur' ran for 9.7 ms), 40 µs of its own".
std::string waitText(const WaitTimes& wait);
/// "kernels 71%, host work 25%, idle 4%", the largest first.
std::string splitText(const TimeParts& split, Time duration);

}  // namespace bufscope
