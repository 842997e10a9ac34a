#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "capture/target/output_tap.h"
#include "capture/target/signals.h"

namespace bufscope::target {

/// Starts the program with this process's own descriptors, group and terminal, and with `variables`
/// added to its environment. Throws std::system_error if it cannot be run.
pid_t startProgram(const std::vector<std::string>& command,
                   const std::map<std::string, std::string>& variables, const Signals& signals,
                   const OutputTap& output);

/// The live processes that were started with this "NAME=value", wherever their parents have gone.
std::vector<pid_t> processesWithVariable(const std::string& assignment);

}  // namespace bufscope::target
