#pragma once

#include "model/rules/rule.h"

namespace bufscope {

/// Leaked events raise a buffer's count on some drivers, and authors answer with extra releases.
/// If that fits a buffer that was released too soon or too often, this adds the story.
void explainHoldingEvents(Explanation& text, const Object& released, const Process& process,
                          const StackCatalog& stacks);

}  // namespace bufscope
