#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

/// The selection's links. Call it after the lanes, since arrows end on what they drew.
void paintArrows(Canvas& canvas);

}  // namespace bufscope
