#pragma once

#include "model/symbols/variable_name.h"

namespace bufscope {

/// The last name that the buffer itself gets, before any object around it.
inline std::string variableOf(const Stack& stack, const ExcerptSource& excerptOf) {
  std::string name;
  for (const Handover& handover : handoversOf(stack, excerptOf)) {
    if (!handover.member.empty()) break;
    if (!handover.name.empty()) name = handover.name;
  }
  return name;
}

}  // namespace bufscope
