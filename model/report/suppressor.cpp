#include "model/report/suppressor.h"

#include <algorithm>
#include <set>

#include "model/symbols/user_frame.h"

namespace bufscope {
namespace {

Frame innermostLineOf(const Stack& stack) {
  if (stack.frames.empty()) return {};
  const Frame& frame = stack.frames[findUserFrame(stack.frames)];
  return {.file = frame.file,
          .line = frame.line,
          .module = frame.module,
          .offset = frame.file.empty() ? frame.offset : 0};
}

}  // namespace

Subject subjectOf(Session& session, const Finding& finding,
                  const Suppressor::BufferLookup& buffers) {
  const Stack& stack = session.stack(finding.stack);
  Subject subject{.rule = finding.rule};
  if (const Frame* place = stack.location())
    subject = {finding.rule, place->file, place->function, place->module};
  for (const std::size_t index : findUserPath(stack.frames))
    if (index < stack.userFrame) subject.helpers.push_back(stack.frames[index]);
  std::set<StackId> creations;
  for (const BufferId id : finding.buffers) {
    const BufferInfo* buffer = buffers(id);
    if (buffer == nullptr) continue;
    subject.buffers.push_back(buffer->name);
    if (creations.insert(buffer->createdAt).second)
      std::ranges::move(session.namesOf(*buffer), std::back_inserter(subject.innerNames));
  }
  return subject;
}

Suppressor::Suppressor(Session& session, BufferLookup buffers,
                       const std::vector<Suppression>& entries,
                       const std::vector<Finding>& findings)
    : session_(session),
      buffers_(std::move(buffers)),
      entries_(entries),
      used_(entries.size()),
      wholeLines_(entries.size()) {
  if (std::ranges::none_of(entries, &Suppression::coversAllCallers)) return;
  for (const Finding& finding : findings) {
    Subject subject = subjectOf(session, finding, buffers_);
    if (!subject.helpers.empty()) {
      const Frame& helper = subject.helpers.front();
      std::tie(subject.file, subject.function, subject.module) =
          std::tie(helper.file, helper.function, helper.module);
      subject.helpers = {};
    }
    for (std::size_t i = 0; i < entries.size(); ++i)
      if (entries[i].coversAllCallers && entries[i].covers(subject))
        wholeLines_[i].push_back(innermostLineOf(session.stack(finding.stack)));
  }
}

const Suppression* Suppressor::firstCovering(const Finding& finding) {
  if (entries_.empty()) return nullptr;
  const Subject subject = subjectOf(session_, finding, buffers_);
  const Frame line = innermostLineOf(session_.stack(finding.stack));
  const Suppression* first = nullptr;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Suppression& entry = entries_[i];
    if (!entry.covers(subject) &&
        !(entry.rule == finding.rule && std::ranges::count(wholeLines_[i], line) != 0))
      continue;
    used_[i] = true;
    if (first == nullptr) first = &entry;
  }
  return first;
}

const Suppression* Suppressor::entryFor(const Finding& finding) {
  const Suppression* first = nullptr;
  bool coversAll = true;
  for (const Finding& caller : finding.callers) {
    const Suppression* entry = firstCovering(caller);
    coversAll &= entry != nullptr;
    if (first == nullptr) first = entry;
  }
  // The entry may date from when the helper had one caller, or others that went right.
  if (first != nullptr && (coversAll || !finding.callersDiffer)) return first;
  return finding.callersDiffer ? nullptr : firstCovering(finding);
}

bool Suppressor::coversSomeCaller(const Finding& finding) {
  return std::ranges::any_of(
      finding.callers, [this](const Finding& each) { return firstCovering(each) != nullptr; });
}

std::vector<Suppression> Suppressor::unused() const {
  std::vector<Suppression> entries;
  for (std::size_t i = 0; i < entries_.size(); ++i)
    if (!used_[i]) entries.push_back(entries_[i]);
  return entries;
}

}  // namespace bufscope
