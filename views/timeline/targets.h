#pragma once

#include "views/timeline/scene.h"

// What the things under the pointer mean.
namespace bufscope {

/// The topmost one, or null.
const Target* targetAt(const std::vector<Target>& targets, QPointF position);
/// A span or a mark, on the lane of its track.
Selection selectionOf(TrackId track, const Span& span);
/// What a click on it selects.
Selection selectionOf(const Target& target);
/// Plain text.
QString tooltipOf(const Target& target, const Overview& overview, const LaneData& data);

}  // namespace bufscope
