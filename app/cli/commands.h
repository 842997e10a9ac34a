#pragma once

#include "app/options/invocation.h"

// Each gives the exit status, and throws if it cannot do its job.
namespace bufscope {

inline constexpr int kFindingsStatus = 1;

int record(const Invocation& invocation);
int check(const Invocation& invocation);
int report(const Invocation& invocation);
int diff(const Invocation& invocation);
int replayLaunches(const Invocation& invocation);
int probeDevices(const Invocation& invocation);
/// For the formats that need no window.
int exportTimeline(const Invocation& invocation);
int exportSnapshot(const Invocation& invocation);

}  // namespace bufscope
