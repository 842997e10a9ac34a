#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "model/data/finding.h"

namespace bufscope {

class Findings;
class Observers;
class Rule;

/// Where several rules fit one call, the first to hear of it has it, so specific rules hear first.
enum class Precedence { First, Normal, Last };

/// A rule, and the one source of all that is said about it in general.
struct RuleKind {
  std::string_view id;
  Severity severity{};  ///< The most severe that it gives.
  std::string_view summary;
  std::string_view explanation;
  std::string_view lookAlikes;  ///< What is legal, and gets no finding.
  std::string_view fix;
  std::string_view pyOpenClFix;  ///< How it is spelt there. May be empty.
  std::string_view drivers;      ///< Where it bites, and why it may work elsewhere.
  std::string_view spec;         ///< The title of a section of the OpenCL API specification.
  /// It may be silent, and not only milder, where a kernel's code is unknown.
  bool needsKernelCode = false;
  Precedence precedence = Precedence::Normal;
  /// Makes the rule and subscribes it.
  std::unique_ptr<Rule> (*make)(const RuleKind&, Findings&, Observers&) = nullptr;
};

/// PyOpenCL has no function of that name, so users look for it in vain.
inline constexpr std::string_view kPyOpenClUnmap =
    "To unmap, call .base.release() on the mapped array.";

/// In order of precedence, then of id.
const std::vector<RuleKind>& allRules();
/// Null if there is none.
const RuleKind* findRule(std::string_view id);

}  // namespace bufscope
