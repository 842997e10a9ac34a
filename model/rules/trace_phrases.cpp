#include "model/rules/trace_phrases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/rules/phrases.h"

namespace bufscope {

std::string itemText(const ItemAccess& access, std::uint32_t dimensions) {
  if (dimensions <= 1) return fmt::format("work-item {}", access.item[0]);
  return fmt::format("work-item ({})",
                     fmt::join(std::span(access.item).first(std::min(dimensions, 3U)), ", "));
}

std::string kernelLineText(const ItemAccess& access) {
  if (access.line == 0) return "an unknown line of the kernel";
  return fmt::format("line {} of {}{}", access.line,
                     access.file.empty() ? "the kernel's source" : access.file,
                     access.code.empty() ? "" : fmt::format(" ({})", access.code));
}

std::string targetText(const TracedLaunch& launch, const AccessTarget& target) {
  using enum AccessTarget::Kind;
  if (target.kind == Memory) return named(*launch.memories[target.memory]);
  const char* kind = target.kind == Local     ? "local memory"
                     : target.kind == Private ? "private array"
                                              : "constant";
  return target.name.empty() ? fmt::format("a {}", kind)
                             : fmt::format("the {} '{}'", kind, target.name);
}

}  // namespace bufscope
