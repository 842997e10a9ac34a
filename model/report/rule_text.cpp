#include "model/report/rule_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "model/report/plain_text.h"
#include "model/rules/rule_kind.h"

namespace bufscope {
namespace {

std::vector<RuleKind> bySeverity() {
  std::vector<RuleKind> rules = allRules();
  std::ranges::sort(rules, [](const RuleKind& a, const RuleKind& b) {
    return a.severity != b.severity ? a.severity > b.severity : a.id < b.id;
  });
  return rules;
}

std::vector<std::pair<std::string_view, std::string_view>> partsOf(const RuleKind& rule) {
  std::vector<std::pair<std::string_view, std::string_view>> parts{
      {"Fix", rule.fix},
      {"In PyOpenCL", rule.pyOpenClFix},
      {"Not reported", rule.lookAlikes},
      {"Drivers", rule.drivers},
      {"Specification", rule.spec}};
  std::erase_if(parts, [](const auto& part) { return part.second.empty(); });
  return parts;
}

constexpr std::string_view kIntroduction = R"(# Rules

<!-- Made from model/rules/each/ by: bufscope explain --markdown > docs/rules.md -->

A rule's id appears in reports and suppression files, and never changes. `bufscope explain RULE`
prints its entry.

Rules use the order that the program guarantees, through queues, events, barriers, waits and
callbacks, and not the order of one run. The program's own locks are invisible, so a wait that has
returned on one thread counts for all threads. Repeats at one line become one finding, which also
lists the later calls that the mistake affects. Objects whose creation was not seen are never reported.

Rules accept polling until `CL_COMPLETE` as a wait. The specification promises less: the host may
then use the command's pointer, but polling flushes nothing and is no synchronization point, so a
command on another queue may not see the results. Pass the event in that command's wait list.

What a kernel reads and writes comes from [its code](kernels.md). Past a rule's limits a mistake can
be missed, never invented, and the report [says so](unjudged.md). Statements on drivers other than
PoCL, Rusticl, Oclgrind and NVIDIA's come from their source or documentation, and not from runs.
The [glossary](glossary.md) explains the terms.
)";

constexpr std::array<std::pair<Severity, std::string_view>, 3> kSeverities{{
    {Severity::Error,
     "An **error** is undefined by the specification, or gives wrong results on a known driver."},
    {Severity::Warning,
     "A **warning** is a leak, a hang on some drivers, or a likely mistake that the capture cannot "
     "prove."},
    {Severity::Note, "A **note** is worth knowing."},
}};

}  // namespace

std::string explainRule(const std::string& id) {
  std::string wanted = inLowerCase(id);
  std::ranges::replace(wanted, '_', '-');
  const RuleKind* rule = findRule(wanted);
  if (rule == nullptr) {
    std::vector<std::string> near;
    for (const RuleKind& each : bySeverity())
      if (each.id.find(wanted) != std::string_view::npos) near.emplace_back(each.id);
    throw Error(fmt::format(
        "there is no rule '{}'; {}", printable(id),
        near.empty() ? "'bufscope explain' lists them" : "there are " + listText(near)));
  }
  std::string text = fmt::format("{} ({})\n{}\n{}", rule->id, nameOf(rule->severity),
                                 wrapped("", rule->summary), wrapped("", rule->explanation));
  for (const auto& [heading, body] : partsOf(*rule))
    text += fmt::format("\n{}\n{}", heading, wrapped("  ", body));
  return text;
}

std::string listRules() {
  std::string text;
  for (const RuleKind& rule : bySeverity())
    text += wrapped(fmt::format("{:<27}{:<9}", rule.id, nameOf(rule.severity)), rule.summary);
  return text;
}

std::string rulesAsMarkdown() {
  const auto rules = bySeverity();
  std::string text(kIntroduction);
  for (const auto& [severity, meaning] : kSeverities) {
    text += fmt::format("\n{}\n\n| {} | |\n|---|---|\n", meaning, nameOf(severity));
    for (const RuleKind& rule : rules)
      if (rule.severity == severity)
        text += fmt::format("| [`{0}`](#{0}) | {1} |\n", rule.id, rule.summary);
  }
  for (const RuleKind& rule : rules) {
    text += fmt::format("\n## {}\n\n{}\n", rule.id, wrapped("", rule.explanation));
    for (const auto& [heading, body] : partsOf(rule))
      text += wrapped("- ", fmt::format("**{}:** {}", heading, body));
  }
  return text;
}

}  // namespace bufscope
