#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

// The row under the ruler, with a bar for each frame of the program.

void paintFramesHeader(Canvas& canvas);
void paintFrames(Canvas& canvas);
/// Through the lanes: a line where each frame begins, while those stay apart, and on both sides of
/// the selected one.
void paintFrameEdges(Canvas& canvas);

}  // namespace bufscope
