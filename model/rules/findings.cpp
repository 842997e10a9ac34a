#include "model/rules/findings.h"

#include <fmt/format.h>

#include <algorithm>

namespace bufscope {
namespace {

void locate(PathFinding& entry, const Occurrence& occurrence) {
  Finding& finding = entry.finding;
  finding.severity = occurrence.severity;
  finding.evidence = occurrence.evidence;
  finding.thread = occurrence.at.thread;
  finding.stack = occurrence.at.stack;
  finding.call = occurrence.at.call;
  finding.time = occurrence.at.time;
  entry.api = occurrence.at.api;
}

void noteCauses(PathFinding& entry, const Explanation& explanation) {
  entry.causes.clear();
  entry.creations.clear();
  for (const Explanation::Cause& cause : explanation.related)
    if (cause.at.call != CallId{} && cause.at.call != entry.finding.call)
      (wire::creates(wire::infoOf(cause.at.api).action) ? entry.creations : entry.causes)
          .push_back(cause.at.stack);
}

void addPyOpenClFix(Finding& finding, const RuleKind& rule) {
  finding.fix += fmt::format(" In PyOpenCL: {}", rule.pyOpenClFix);
  for (Finding& caller : finding.callers) addPyOpenClFix(caller, rule);
}

}  // namespace

Findings::Entry* Findings::entryAt(Site site) const {
  const auto found = bySite_.find(site);
  return found != bySite_.end() && found->second->finding.count > 0 ? found->second : nullptr;
}

Findings::Entry& Findings::open(const RuleKind& rule, const Occurrence& occurrence) {
  const StackId stack = occurrence.at.stack;
  Entry*& entry = bySite_[siteOf(rule, stack)];
  if (entry == nullptr) {
    entry = &entries_.emplace_back();
    entry->finding = {.id = static_cast<FindingId>(entries_.size()),
                      .rule = std::string(rule.id),
                      .count = 0,
                      .drivers = std::string(rule.drivers),
                      .spec = std::string(rule.spec)};
    entry->path = &stacks_.pathOf(stack);
    entry->line = lineOf(rule, stack);
    byLine_[entry->line].push_back(entry);
  }
  changed_.insert(entry->line);
  return *entry;
}

void Findings::add(const RuleKind& rule, const Occurrence& occurrence,
                   const std::function<Explanation()>& explain) {
  const StackId stack = occurrence.at.stack;
  const bool isNew = entryAt(siteOf(rule, stack)) == nullptr;
  Entry* first = nullptr;
  if (const auto known = byCause_.find(occurrence.cause); isNew && known != byCause_.end())
    first = known->second;
  if (first != nullptr && first->line != lineOf(rule, stack)) {
    if (first->finding.severity >= occurrence.severity)
      return addConsequence(*first, rule, occurrence);
    first = nullptr;
  }

  Entry& entry = open(rule, occurrence);
  // A note's figures are those of its whole site.
  if (isNew && occurrence.severity == Severity::Note && !hints_.at(&rule)->blamesOwner())
    first = notesBySite_.try_emplace({&rule, stacks_.siteOf(stack)}, &entry).first->second;
  if (first != nullptr && first != &entry)
    entry.sameMistakeAs = first->sameMistakeAs != nullptr ? first->sameMistakeAs : first;
  if (isNew || occurrence.severity > entry.finding.severity) {
    Explanation explanation = explain();
    locate(entry, occurrence);
    noteCauses(entry, explanation);
    describe(entry.finding, std::move(explanation));
  }
  if (occurrence.cause != StackId{}) byCause_[occurrence.cause] = &entry;
  // A call that is wrong about two buffers is still one time.
  if (blame(entry, occurrence)) ++entry.finding.count;
}

void Findings::addProvisional(const RuleKind& rule, const Occurrence& occurrence) {
  Entry& entry = open(rule, occurrence);
  if (!std::exchange(entry.isSupposed, true) && entry.finding.count == 0) locate(entry, occurrence);
  addBuffers(entry, occurrence);
}

void Findings::withdraw(const RuleKind& rule, StackId stack) {
  const auto found = bySite_.find(siteOf(rule, stack));
  if (found == bySite_.end() || !std::exchange(found->second->isSupposed, false)) return;
  Entry& entry = *found->second;
  changed_.insert(entry.line);
  if (entry.finding.count > 0) return;
  entry.buffers.clear();
  entry.finding.buffers.clear();
}

void Findings::addConsequence(Entry& entry, const RuleKind& rule, const Occurrence& occurrence) {
  if (entry.consequences.size() < kMaxConsequences &&
      entry.consequences.emplace(&rule, stacks_.siteOf(occurrence.at.stack)).second)
    entry.finding.related.push_back(
        {fmt::format("{} is affected too ({})", occurrence.at.function(), rule.id),
         occurrence.at.stack, occurrence.at.call, occurrence.at.time});
  changed_.insert(entry.line);
  blame(entry, occurrence);
}

void Findings::addBuffers(Entry& entry, const Occurrence& occurrence) {
  std::vector<BufferId>& listed = entry.finding.buffers;
  for (const Memory* memory : occurrence.buffers)
    if (memory->announced && listed.size() < Finding::kMaxBuffers &&
        entry.buffers.insert(memory->info.id).second)
      listed.push_back(memory->info.id);
}

bool Findings::blame(Entry& entry, const Occurrence& occurrence) {
  addBuffers(entry, occurrence);
  onOccurrence_(entry.finding, occurrence);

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
  const Site site = siteOf(rule, at.stack);
  if (!postponed_.contains(site) && attempt({now_})) return;
  std::deque<Postponed>& waiting = postponed_[site];
  if (waiting.size() < kMaxPostponed)
    waiting.push_back({std::move(attempt)});
  else
    ++waiting.back().repeats;
}

void Findings::reconsider(const EvidenceWait& waited) {
  now_ = waited.now;
  for (auto each = postponed_.begin(); each != postponed_.end();) {
    auto& [site, waiting] = *each;
    const auto countAt = [this, &key = site] {
      const auto entry = bySite_.find(key);
      return entry != bySite_.end() ? entry->second->finding.count : 0;
    };
    for (; !waiting.empty(); waiting.pop_front()) {
      const std::uint64_t before = countAt();
      if (!waiting.front().attempt(waited)) break;
      if (countAt() > before)
        bySite_[site]->finding.count += waiting.front().repeats;
      else if (waiting.front().repeats > 0)
        unjudged_.add(Omission::ManyAwaitingEvidence, waiting.front().repeats);
    }
    each = waiting.empty() ? postponed_.erase(each) : std::next(each);
  }
  if (!waited.over) return;
  for (const auto& [site, message] : std::exchange(rewordings_, {}))
    if (Entry* entry = entryAt(site)) entry->finding.message = message();
  // What has gone right since may move any of them.
  for (const auto& [line, entries] : byLine_) changed_.insert(line);
}

void Findings::rewordAtEnd(const RuleKind& rule, const Moment& at,
                           std::function<std::string()> message) {
  rewordings_[siteOf(rule, at.stack)] = std::move(message);
}

bool Findings::isBlamedOn(CallId call, const Memory& memory) const {
  const auto found = blamed_.find(call);
  if (found == blamed_.end()) return false;
  const Finding& finding = found->second->finding;
  return finding.severity == Severity::Error && finding.evidence != Evidence::Measured &&
         found->second->buffers.contains(memory.info.id);
}

bool Findings::hasFinding(const RuleKind& rule, const Moment& at) const {
  return entryAt(siteOf(rule, at.stack)) != nullptr;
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
  finding.related.push_back(consequence.step());
  changed_.insert(found->second->line);
}

/// Lanes and tables show a call at the line that its finding blames.
void Findings::moveLinesToBlame(std::uint32_t line) {
  std::map<const PathNode*, std::optional<std::size_t>> depths;
  for (auto each = byLine_.lower_bound({line, nullptr});
       each != byLine_.end() && each->first.first == line; ++each)
    for (const Entry* entry : each->second)
      depths[entry->path] = std::max(depths[entry->path], entry->blamedDepth);
  for (const auto& [path, depth] : depths)
    for (const StackId stack : path->stacks) stacks_.blame(stack, depth);
}

std::map<Findings::Line, std::vector<GroupedFinding>> Findings::takeChanged() {
  // A new path that goes right shows that a helper is not to blame.
  if (std::exchange(groupedVersion_, stacks_.version()) != stacks_.version())
    for (const auto& [line, entries] : byLine_) changed_.insert(line);

  std::map<Line, std::vector<GroupedFinding>> changed;
  for (const Line& line : std::exchange(changed_, {})) {
    std::vector<const PathFinding*> parts;
    for (Entry* entry : byLine_.at(line)) {
      entry->blamedDepth.reset();
      if (entry->finding.count > 0 || entry->isSupposed) parts.push_back(entry);
    }
    const auto isUndecided = [&](const PathNode& path) {
      return postponed_.contains({line.second, path.id});
    };
    changed[line] = groupByMistake(parts, *hints_.at(line.second), isUndecided, stacks_);
    for (const GroupedFinding& group : changed[line])
      for (const PathFinding* part : group.parts)
        if (group.finding.severity != Severity::Note && part->sameMistakeAs == nullptr)
          entries_[number(part->finding.id) - 1].blamedDepth =
              std::min(group.depth, part->path->depth);
    for (GroupedFinding& group : changed[line])
      if (!line.second->pyOpenClFix.empty() &&
          stacks_.isThroughPyOpenCl(group.parts.front()->finding.stack))
        addPyOpenClFix(group.finding, *line.second);
    moveLinesToBlame(line.first);
  }
  return changed;
}

}  // namespace bufscope
