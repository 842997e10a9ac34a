#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "model/kernels/facts.h"

namespace bufscope {

/// Runs bufscope-kernels on a build's input. Empty if `isToStop` said so first.
std::optional<ProgramFacts> runCompiler(const std::filesystem::path& compiler,
                                        std::string_view input,
                                        const std::function<bool()>& isToStop);

}  // namespace bufscope
