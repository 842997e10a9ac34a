#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/data/entities.h"

namespace bufscope {

/// What no run with these checks and kinds of memory can show, each as a phrase. Unlike what is
/// unjudged, nothing tells whether the program did any of it.
std::vector<std::string> blindSpots(const Summary& summary, const std::set<BufferKind>& kinds);
/// The same as a sentence.
std::string blindSpotsText(const Summary& summary, const std::set<BufferKind>& kinds);

}  // namespace bufscope
