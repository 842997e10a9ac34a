#include "model/rules/findings.h"

#include <fmt/format.h>

#include <algorithm>

namespace bufscope {
namespace {

Step stepOf(const Explanation::Cause& cause) {
  return {cause.role, cause.at.stack, cause.at.call, cause.at.time};
}

void describe(Finding& finding, const Occurrence& occurrence, Explanation explanation) {
  finding.severity = occurrence.severity;
  finding.evidence = occurrence.evidence;
  finding.thread = occurrence.at.thread;
  finding.stack = occurrence.at.stack;
  finding.call = occurrence.at.call;
  finding.time = occurrence.at.time;
  finding.title = std::move(explanation.title);
  finding.message = std::move(explanation.message);
  finding.fix = std::move(explanation.fix);
  finding.related.clear();
  for (const Explanation::Cause& cause : explanation.related)
    if (cause.at.call != CallId{} && cause.at.call != finding.call)
      finding.related.push_back(stepOf(cause));
  std::ranges::stable_sort(finding.related, {}, &Step::time);
}

}  // namespace

void Findings::add(const RuleKind& rule, const Occurrence& occurrence,
                   const std::function<Explanation()>& explain) {
  const Site site = siteOf(rule, occurrence.at);
  const auto first = byCause_.find(occurrence.cause);
  if (first != byCause_.end() && !bySite_.contains(site) &&
      first->second->finding.severity >= occurrence.severity)
    return addConsequence(*first->second, rule, occurrence);

  Entry*& entry = bySite_[site];
  const bool isNew = entry == nullptr;
  if (isNew) {
    entry = &entries_.emplace_back();
    entry->finding = {.id = static_cast<FindingId>(entries_.size()),
                      .rule = std::string(rule.id),
                      .count = 0,
                      .drivers = std::string(rule.drivers),
                      .spec = std::string(rule.spec)};
  }
  Finding& finding = entry->finding;
  if (isNew || occurrence.severity > finding.severity) describe(finding, occurrence, explain());
  if (occurrence.cause != StackId{}) byCause_[occurrence.cause] = entry;
  // A call that is wrong about two buffers is still one time.
  if (blame(*entry, occurrence)) ++finding.count;
}

void Findings::addConsequence(Entry& entry, const RuleKind& rule, const Occurrence& occurrence) {
  if (entry.consequences.size() < kMaxConsequences &&
      entry.consequences.emplace(&rule, stacks_.siteOf(occurrence.at.stack)).second)
    entry.finding.related.push_back(
        stepOf({fmt::format("{} suffers from it too ({})", occurrence.at.function(), rule.id),
                occurrence.at}));
  blame(entry, occurrence);
}

bool Findings::blame(Entry& entry, const Occurrence& occurrence) {
  Finding& finding = entry.finding;
  for (const Memory* memory : occurrence.buffers)
    if (memory->announced && finding.buffers.size() < Finding::kMaxBuffers &&
        entry.buffers.insert(memory->info.id).second)
      finding.buffers.push_back(memory->info.id);
  changed_.insert(finding.id);
  onOccurrence_(finding, occurrence);

  const auto [known, isFirst] = blamed_.try_emplace(occurrence.at.call, &entry);
  const bool isNew = isFirst || known->second != &entry;
  if (blamed_.size() > kRememberedCalls) blamed_.erase(blamed_.begin());
  return isNew;
}

void Findings::suspect(const RuleKind& rule, CallId call) {
  suspected_.try_emplace(call, &rule);
  if (suspected_.size() > kRememberedCalls) suspected_.erase(suspected_.begin());
}

void Findings::postpone(const RuleKind& rule, const Moment& at, Attempt attempt) {
  const Site site = siteOf(rule, at);
  if (!postponed_.contains(site) && attempt({now_})) return;
  std::deque<Postponed>& waiting = postponed_[site];
  if (waiting.size() < kMaxPostponed)
    waiting.push_back({std::move(attempt)});
  else
    ++waiting.back().repeats;
}

void Findings::reconsider(const Patience& patience) {
  now_ = patience.now;
  for (auto each = postponed_.begin(); each != postponed_.end();) {
    auto& [site, waiting] = *each;
    const auto countAt = [this, &key = site] {
      const auto entry = bySite_.find(key);
      return entry != bySite_.end() ? entry->second->finding.count : 0;
    };
    for (; !waiting.empty(); waiting.pop_front()) {
      const std::uint64_t before = countAt();
      if (!waiting.front().attempt(patience)) break;
      if (countAt() > before) bySite_[site]->finding.count += waiting.front().repeats;
    }
    each = waiting.empty() ? postponed_.erase(each) : std::next(each);
  }
  if (!patience.over) return;
  for (const auto& [site, message] : std::exchange(rewordings_, {})) {
    const auto entry = bySite_.find(site);
    if (entry == bySite_.end()) continue;
    entry->second->finding.message = message();
    changed_.insert(entry->second->finding.id);
  }
}

void Findings::rewordAtEnd(const RuleKind& rule, const Moment& at,
                           std::function<std::string()> message) {
  rewordings_[siteOf(rule, at)] = std::move(message);
}

bool Findings::isBlamedOn(CallId call, const Memory& memory) const {
  const auto found = blamed_.find(call);
  if (found == blamed_.end()) return false;
  const Finding& finding = found->second->finding;
  return finding.severity == Severity::Error && finding.evidence != Evidence::Measured &&
         found->second->buffers.contains(memory.info.id);
}

bool Findings::hasFinding(const RuleKind& rule, const Moment& at) const {
  return bySite_.contains(siteOf(rule, at));
}

bool Findings::isBlamed(CallId call, const RuleKind& asking) const {
  if (const auto suspect = suspected_.find(call);
      suspect != suspected_.end() && suspect->second != &asking)
    return true;
  const auto found = blamed_.find(call);
  return found != blamed_.end() && found->second->finding.rule != asking.id &&
         found->second->finding.severity != Severity::Note;
}

bool Findings::concerns(std::string_view rule, BufferId buffer) const {
  return std::ranges::any_of(entries_, [=](const Entry& entry) {
    return entry.finding.rule == rule && entry.buffers.contains(buffer);
  });
}

void Findings::attach(CallId blamed, const Explanation::Cause& consequence) {
  const auto found = blamed_.find(blamed);
  if (found == blamed_.end()) return;
  Finding& finding = found->second->finding;
  if (finding.call != blamed ||
      std::ranges::find(finding.related, consequence.role, &Step::role) != finding.related.end())
    return;
  finding.related.push_back(stepOf(consequence));
  changed_.insert(finding.id);
}

std::vector<const Finding*> Findings::takeChanged() {
  std::vector<const Finding*> changed;
  for (const FindingId id : std::exchange(changed_, {}))
    changed.push_back(&entries_[number(id) - 1].finding);
  return changed;
}

}  // namespace bufscope
