#pragma once

#include <filesystem>

namespace bufscope::bench {

/// Counts what each call costs the agent and the analysis, under Valgrind, so that no clock comes
/// into it. False if a count is past its limit.
bool checkCosts(const std::filesystem::path& benchmarks, const std::filesystem::path& product);

}  // namespace bufscope::bench
