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

std::array<std::pair<std::string_view, std::string_view>, 4> partsOf(const RuleKind& rule) {
  return {{{"Fix", rule.fix},
           {"Not reported", rule.lookAlikes},
           {"Drivers", rule.drivers},
           {"Specification", rule.spec}}};
}

constexpr std::string_view kIntroduction = R"(# Rules

<!-- Made from model/rules/each/ by: bufscope explain --markdown > docs/rules.md -->

A rule's id appears in reports and suppression files, and never changes. `bufscope explain RULE`
prints its entry.

- An **error** is undefined by the specification, or gives wrong results on a known driver.
- A **warning** is a leak, a hang on some drivers, or a likely mistake that the capture cannot prove.
- A **note** is worth knowing.

Rules judge the order that the program guarantees, through queues, events, barriers, waits,
callbacks and polling, and not the order in which one run happened to execute. The program's own
locks are invisible, so a wait that has returned on one thread counts for all threads. Repeats at one
line fold into one finding, and what one mistake spoils at further lines is listed under it. Objects
whose creation was not seen are never blamed.

To bound their cost, rules look back over 1,024 unfinished uses of an object on each queue and 256
open maps of it, and a command that follows over 128 independent ones is taken to follow all that
was enqueued before the older half. Past these limits a mistake can be missed, never invented.

A kernel *reads* a `const`, `__constant` or `read_only` argument and *writes* a `write_only` image.
It *may write* any other, unless the object is `CL_MEM_READ_ONLY`. What rests on "may write" alone is
at most a warning. What is said of drivers other than PoCL, Rusticl, Oclgrind and NVIDIA's comes from
their source or documentation, and not from runs.

)";

}  // namespace

std::string explainRule(const std::string& id) {
  std::string wanted = id;
  for (char& letter : wanted)
    letter =
        letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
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
  std::string text = std::string(kIntroduction) + "| rule | severity | |\n|---|---|---|\n";
  for (const RuleKind& rule : bySeverity())
    text += fmt::format("| [`{0}`](#{0}) | {1} | {2} |\n", rule.id, nameOf(rule.severity),
                        rule.summary);
  for (const RuleKind& rule : bySeverity()) {
    text += fmt::format("\n## {}\n\n{}\n", rule.id, wrapped("", rule.explanation));
    for (const auto& [heading, body] : partsOf(rule))
      text += wrapped("- ", fmt::format("**{}:** {}", heading, body));
  }
  return text;
}

}  // namespace bufscope
