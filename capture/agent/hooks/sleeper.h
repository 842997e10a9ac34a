#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

namespace bufscope::agent {

/// How often that thread of this process has gone to sleep. Empty unless it is asleep now.
std::optional<std::uint64_t> sleepsOf(pid_t thread);

}  // namespace bufscope::agent
