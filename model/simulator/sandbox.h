#pragma once

#include <functional>
#include <string>

namespace bufscope::simulator {

/// Runs the job in a copy of this process that can only compute: it opens no file, starts no
/// program and sends no signal. Oclgrind trusts a kernel with its own memory. Throws
/// std::runtime_error if the job does or crashes, or if it `isForeign` and Linux has no seccomp.
std::string runSandboxed(const std::function<std::string()>& job, bool isForeign);

}  // namespace bufscope::simulator
