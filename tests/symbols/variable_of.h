#pragma once

#include "model/symbols/variable_name.h"

namespace bufscope {

/// The last name that the buffer itself gets, before any object around it.
inline std::string variableOf(const Stack& stack, const ExcerptSource& excerptOf) {
  std::string name;
  for (const EscapeStep& escapeStep : escapeStepsOf(stack, excerptOf)) {
    if (!escapeStep.member.empty()) break;
    if (!escapeStep.name.empty()) name = escapeStep.name;
  }
  return name;
}

}  // namespace bufscope
