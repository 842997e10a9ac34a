#pragma once

#include "model/diff/launch_pair.h"

// Whether two launches were given the same, and which step is to blame if not.
namespace bufscope {

/// Within the tolerance, and but for bytes that nothing has written.
bool haveEqualInputs(const RunLaunch& before, const RunLaunch& after, const Tolerance& tolerance);
/// Whether a scalar or a size differs, and how many elements do.
std::pair<bool, std::uint64_t> distanceOfInputs(const RunLaunch& before, const RunLaunch& after,
                                                const Tolerance& tolerance);

/// Fills in its cause, the error of its inputs, and what may mislead.
void findCause(Divergence& divergence, const RunLaunch& before, const RunLaunch& after,
               const Report& earlier, const Report& later, const KnownErrors& errors,
               const ComparisonOptions& options);

}  // namespace bufscope
