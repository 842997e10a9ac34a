#pragma once

#include <string>
#include <vector>

namespace bufscope {

/// Whether that program only starts another, or a script.
bool isLauncher(std::string_view word);

/// The position of the word that names the user's program: past launchers such as `env` and
/// `taskset` and their options, and for an interpreter its script or module.
std::size_t programPosition(const std::vector<std::string>& command);

/// That word without its folder: "app.py" for `env A=1 python3 src/app.py`. Empty for no command.
std::string programName(const std::vector<std::string>& command);

}  // namespace bufscope
