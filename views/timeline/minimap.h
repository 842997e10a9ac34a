#pragma once

#include "views/timeline/scene.h"

namespace bufscope {

/// The whole run with its activity and findings, and a box around what is in view.
void paintMinimap(Canvas& canvas);

}  // namespace bufscope
