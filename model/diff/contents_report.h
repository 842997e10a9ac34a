#pragma once

#include "model/diff/contents_diff.h"

// A comparison of contents in words, for `diff`, `replay` and the window.
namespace bufscope {

/// Its largest error, or that only integers differ.
std::string errorText(const ComparedLaunch& launch);
/// "edges[12] was 3, and is 4 now. Of its 4,096 elements (float), 17 differ, by up to 99 ULP."
std::string resultsText(const Divergence& divergence);
/// Whether its inputs were equal, and what follows from that.
std::string inputsText(const Divergence& divergence);
/// "Results agree in 12 launches.", or empty if none was asked for.
std::string verdictText(const ContentsDiff& diff);
/// A sentence for each reason.
std::vector<std::string> notComparedText(const ContentsDiff& diff);

/// The divergence, and how the error grows up to it.
std::string contentsText(const ContentsDiff& diff, const Report& before, const Report& after,
                         bool colour);

}  // namespace bufscope
