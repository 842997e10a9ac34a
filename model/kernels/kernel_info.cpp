#include "model/kernels/kernel_info.h"

#include "model/data/wording.h"

namespace bufscope {

std::string_view nameOf(ParameterAccess access) {
  constexpr std::array kNames{"unknown", "none", "read", "write", "read-write"};
  return kNames.at(number(access));
}

std::string_view nameOf(ParameterKind kind) {
  constexpr std::array kNames{"unknown", "value", "global", "constant",
                              "local",   "image", "pipe",   "opaque"};
  return kNames.at(number(kind));
}

ParameterAccess accessOf(const ParameterFacts& parameter) {
  if (!parameter.isMemory() && parameter.kind != ParameterKind::Unknown)
    return ParameterAccess::None;
  if (!parameter.decided) return ParameterAccess::Unknown;
  if (parameter.loads == kFalse)
    return parameter.stores == kFalse ? ParameterAccess::None : ParameterAccess::Write;
  return parameter.stores == kFalse ? ParameterAccess::Read : ParameterAccess::ReadWrite;
}

std::string ParameterInfo::declaredType() const {
  const bool isPointer = kind >= ParameterKind::Global && kind <= ParameterKind::Local;
  return isPointer || kind == ParameterKind::Pipe ? std::string(nameOf(kind)) + ' ' + type : type;
}

std::string accessText(const LaunchInfo::Argument& argument) {
  if (!argument.isDecided) return "access unknown";
  std::vector<std::string> verbs;
  if (argument.loads != Likelihood::Never)
    verbs.emplace_back(argument.loads == Likelihood::Certain ? "reads" : "may read");
  if (argument.stores != Likelihood::Never)
    verbs.emplace_back(argument.stores == Likelihood::Certain ? "writes" : "may write");
  return verbs.empty() ? "not used" : listText(verbs);
}

}  // namespace bufscope
