#include "views/shared/overview.h"

#include <algorithm>
#include <utility>

#include "model/data/time_range.h"
#include "model/data/wording.h"
#include "model/report/suppressor.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

template <typename Item, typename Id>
const Item* withId(const std::vector<Item>& items, Id id) {
  const auto found =
      std::find_if(items.begin(), items.end(), [id](const Item& item) { return item.id == id; });
  return found == items.end() ? nullptr : &*found;
}

template <typename Item>
std::vector<std::uint64_t> countsOf(Session& session, TrackKind kind,
                                    const std::vector<Item>& owners) {
  constexpr std::size_t kMostCounted = 256;
  std::vector<std::uint64_t> counts(std::min(owners.size(), kMostCounted));
  for (std::size_t i = 0; i < counts.size(); ++i)
    counts[i] = countSpans(session, {kind, number(owners[i].id)});
  return counts;
}

void separateSuppressed(Session& session, Overview& overview) {
  const std::vector<Suppression>& entries = overview.suppressions.entries;
  if (entries.empty()) return;
  Suppressor suppressor(
      session, [&overview](BufferId id) { return overview.buffer(id); }, entries,
      overview.findings);
  for (Finding& finding : std::exchange(overview.findings, {})) {
    const Suppression* entry = suppressor.entryFor(finding);
    if (entry == nullptr) {
      overview.findings.push_back(std::move(finding));
      continue;
    }
    overview.suppressedBy[finding.id] = *entry;
    overview.places.add(session, finding.stack);
    overview.suppressed.push_back(std::move(finding));
  }
}

}  // namespace

void Places::add(Session& session, StackId stack) {
  if (texts_.contains(stack)) return;
  const Frame* frame = session.stack(stack).location();
  texts_[stack] = frame ? toQt(placeText(*frame)) : QString();
}

QString Places::at(StackId stack) const {
  const auto found = texts_.find(stack);
  return found == texts_.end() ? QString() : found->second;
}

const BufferInfo* Overview::buffer(BufferId id) const {
  const auto found = bufferIndex.find(id);
  return found == bufferIndex.end() ? nullptr : &buffers[found->second];
}

const DeviceInfo* Overview::device(DeviceId id) const { return withId(devices, id); }
const QueueInfo* Overview::queue(QueueId id) const { return withId(queues, id); }
const ThreadInfo* Overview::thread(ThreadId id) const { return withId(threads, id); }

const Finding* Overview::finding(FindingId id) const {
  const Finding* reported = withId(findings, id);
  return reported ? reported : withId(suppressed, id);
}

bool Overview::matches(const BufferInfo& info, const QString& filter) const {
  if (filter.isEmpty() || (filter.startsWith('#') && filter == idText(info.id))) return true;
  QStringList texts{toQt(info.name), places.at(info.createdAt)};
  if (const auto kernels = kernelsOfBuffer.find(info.id); kernels != kernelsOfBuffer.end())
    texts += kernels->second;
  return texts.join('\n').contains(filter, Qt::CaseInsensitive);
}

bool Overview::matches(const Finding& finding, const QString& filter) const {
  const QStringList texts{toQt(finding.rule), toQt(finding.title), toQt(finding.message),
                          places.at(finding.stack)};
  return texts.join('\n').contains(filter, Qt::CaseInsensitive) ||
         std::any_of(finding.buffers.begin(), finding.buffers.end(), [&](BufferId id) {
           const BufferInfo* info = buffer(id);
           return info != nullptr && matches(*info, filter);
         });
}

std::optional<std::size_t> Overview::orderOfKernel(LabelId label) const {
  const auto found = kernelOrder.find(label);
  return found != kernelOrder.end() ? std::optional(found->second) : std::nullopt;
}

QString Overview::queueTitle(QueueId id) const {
  const QueueInfo* info = queue(id);
  return 'Q' + toQt(queueText(info ? *info : QueueInfo{id})).mid(1);
}

QString Overview::processText(ProcessId id) const {
  const ProcessInfo* process = withId(processes, id);
  if (!process || processes.size() < 2) return {};
  // A shell, or a linker that the driver starts, makes no call and so has no lane.
  const auto isElsewhere = [id](const ThreadInfo& thread) { return thread.process != id; };
  if (std::none_of(threads.begin(), threads.end(), isElsewhere)) return {};
  return toQt(baseName(process->executable)) + QString(" (%1)").arg(process->pid);
}

QString Overview::bufferText(const BufferInfo& info) const {
  QStringList parts;
  if (const BufferInfo* parent = buffer(info.parent))
    parts << toQt(nameOf(info.kind)) + (parent->kind == BufferKind::Svm ? " over " : " of ") +
                 toQt(parent->name);
  else if (info.kind != BufferKind::Buffer)
    parts << toQt(kindText(info));
  if (!info.reachedBy.empty()) parts << toQt(info.reachedBy);
  parts << (info.adopted ? "creation not seen" : toQt(bytesText(info.bytes)));
  const std::vector<std::string> flags = flagNames(info.flags);
  for (const std::string& flag : flags) {
    // The default would push the telling flags out of a narrow header.
    if (flag == "SVM_FINE_GRAIN_BUFFER") continue;
    if (flag != "READ_WRITE" || flags.size() == 1) parts << toQt(flag);
  }
  return dotted(parts);
}

QString Overview::lifetimeText(const BufferInfo& info) const {
  const bool freed = isAllocation(info);
  const QString ended = freed ? "freed" : "released";
  QStringList lines{(info.adopted ? "First seen at "
                     : freed      ? "Allocated at "
                                  : "Created at ") +
                    momentText(info.created)};
  if (info.released != kOpenEnd)
    lines << (freed ? "Freed at " : "Released at ") + momentText(info.released);
  else if (!info.adopted)
    lines << (summary.lostRecords > 0 ? "Not seen to be " + ended + ", but records were lost"
              : summary.finished      ? "Never " + ended
                                      : "Not " + ended + " yet");
  if (info.destroyed != kOpenEnd && !freed)
    lines << "Freed by the driver at " + momentText(info.destroyed);
  return lines.join('\n');
}

QString evidenceText(const Overview& overview, const ZeroCopy& answer) {
  if (overview.summary.emulated && answer.verdict == Verdict::No) return "emulated";
  return answer.evidence ? toQt(nameOf(*answer.evidence)) : QString();
}

std::uint64_t countSpans(Session& session, TrackId track) {
  std::uint64_t count = 0;
  for (const Span& span : session.spans(track, 0, TimeRange::kLatest, TimeRange::kLatest))
    count += span.count;
  return count;
}

Overview loadOverview(Session& session, const Suppressions& suppressions) {
  Overview overview{.summary = session.summary(),
                    .devices = session.devices(),
                    .processes = session.processes(),
                    .threads = session.threads(),
                    .queues = session.queues(),
                    .buffers = session.buffers(),
                    .findings = session.findings(),
                    .suppressions = suppressions,
                    .unfinishedCalls = session.unfinishedCalls()};
  overview.bufferIndex.reserve(overview.buffers.size());
  for (std::size_t i = 0; i < overview.buffers.size(); ++i) {
    overview.bufferIndex[overview.buffers[i].id] = i;
    overview.hasMaps |= overview.buffers[i].maps > 0;
    overview.places.add(session, overview.buffers[i].createdAt);
  }
  for (const std::uint32_t owner : session.ownersOf(TrackKind::HostAccesses))
    overview.withHostAccesses.insert(BufferId{owner});
  for (const std::uint32_t owner : session.ownersOf(TrackKind::ShadowCopies))
    overview.withCopies.insert(BufferId{owner});
  for (const std::uint32_t owner : session.ownersOf(TrackKind::CacheMaintenance))
    overview.withCacheMarks.insert(BufferId{owner});
  for (const std::uint32_t owner : session.ownersOf(TrackKind::CameraHolds))
    overview.withCamera.insert(BufferId{owner});
  for (const std::uint32_t owner : session.ownersOf(TrackKind::BufferEvents))
    overview.withEvents.insert(BufferId{owner});
  for (const auto& [id, kernel] : session.links().kernelsOfBuffers())
    overview.kernelsOfBuffer[id] << toQt(session.label(kernel));
  for (const LabelId kernel : session.kernels().labels())
    overview.kernelOrder.emplace(kernel, overview.kernelOrder.size());
  overview.callsOfThreads = countsOf(session, TrackKind::ThreadCalls, overview.threads);
  overview.commandsOfQueues = countsOf(session, TrackKind::QueueCommands, overview.queues);
  if (session.times().frameFrom(0)) overview.frames = session.times().frameSource();
  overview.hasEvents = !session.ownersOf(TrackKind::LiveEvents).empty();
  for (const QueueInfo& queue : overview.queues) overview.places.add(session, queue.createdAt);
  for (const UnfinishedCall& call : overview.unfinishedCalls)
    overview.places.add(session, call.stack);
  separateSuppressed(session, overview);
  // The most severe come first, so the first entry of each owner stands.
  for (const Finding& finding : overview.findings) {
    overview.places.add(session, finding.stack);
    for (const BufferId id : finding.buffers) overview.worstOfBuffer.emplace(id, finding.severity);
    if (finding.buffers.empty()) overview.worstOfThread.emplace(finding.thread, finding.severity);
  }
  return overview;
}

}  // namespace bufscope
