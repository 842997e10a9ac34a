#include <algorithm>

#include "model/rules/rule_kind.h"

namespace bufscope {

namespace rules {
#define BUFSCOPE_RULE(name) RuleKind name();
#include "rule_list.inc"
#undef BUFSCOPE_RULE
}  // namespace rules

const std::vector<RuleKind>& allRules() {
  static const std::vector<RuleKind> all = [] {
    std::vector<RuleKind> kinds{
#define BUFSCOPE_RULE(name) rules::name(),
#include "rule_list.inc"
#undef BUFSCOPE_RULE
    };
    std::ranges::stable_sort(kinds, {}, &RuleKind::precedence);
    return kinds;
  }();
  return all;
}

const RuleKind* findRule(std::string_view id) {
  const auto found = std::ranges::find(allRules(), id, &RuleKind::id);
  return found != allRules().end() ? &*found : nullptr;
}

}  // namespace bufscope
