#pragma once

#include <QStringList>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/query/session.h"
#include "model/suppress/suppression.h"

namespace bufscope {

/// "camera.c:88" for each stack that has been looked up.
class Places {
 public:
  void add(Session& session, StackId stack);
  /// Empty if the stack is, or was not added.
  QString at(StackId stack) const;

 private:
  std::unordered_map<StackId, QString> texts_;
};

/// The suppression files that apply to a session, as they were last read.
struct Suppressions {
  QStringList files;
  std::vector<Suppression> entries;
  QStringList problems;  ///< One for each file that could not be used.
};

/// What the views need of a session apart from its spans. It never changes once loaded, so the
/// GUI thread and the worker share it.
struct Overview {
  Summary summary;
  std::vector<DeviceInfo> devices;
  std::vector<ProcessInfo> processes;
  std::vector<ThreadInfo> threads;
  std::vector<QueueInfo> queues;
  std::vector<BufferInfo> buffers;
  std::vector<Finding> findings;
  std::vector<Finding> suppressed;  ///< Suppressed by the user. They are not among `findings`.
  std::unordered_map<FindingId, Suppression> suppressedBy;  ///< The first entry that covers it.
  Suppressions suppressions;
  std::vector<UnfinishedCall> unfinishedCalls;
  Places places;  ///< Of queues, buffers, findings and unfinished calls.
  std::unordered_map<BufferId, std::size_t> bufferIndex;
  std::unordered_map<BufferId, Severity> worstOfBuffer;
  std::unordered_map<ThreadId, Severity> worstOfThread;  ///< Findings that concern no buffer.
  std::unordered_set<BufferId> withHostAccesses;
  std::unordered_set<BufferId> withCopies;
  std::unordered_set<BufferId> withCacheMarks;
  std::unordered_set<BufferId> withCamera;
  std::unordered_set<BufferId> withEvents;
  std::unordered_map<BufferId, QStringList> kernelsOfBuffer;
  std::unordered_map<LabelId, std::size_t> kernelOrder;  ///< By first launch. It picks a colour.
  // In the order of `threads` and `queues`, for the first few hundred.
  std::vector<std::uint64_t> callsOfThreads;
  std::vector<std::uint64_t> commandsOfQueues;
  std::optional<FrameSummary> frames;  ///< Only where they come from. Empty if there are none.
  bool hasMaps = false;
  bool hasEvents = false;  ///< The program has held one.

  // Each is null for an unknown id.
  const BufferInfo* buffer(BufferId id) const;
  const DeviceInfo* device(DeviceId id) const;
  const Finding* finding(FindingId id) const;  ///< Suppressed or not.
  const QueueInfo* queue(QueueId id) const;
  const ThreadInfo* thread(ThreadId id) const;

  bool isSuppressed(FindingId id) const { return suppressedBy.contains(id); }

  /// Whether its name, its site or a kernel that uses it holds `filter`, in any letter case. "#3"
  /// also matches that id.
  bool matches(const BufferInfo& info, const QString& filter) const;
  /// The same for its rule, its texts, its site and its buffers.
  bool matches(const Finding& finding, const QString& filter) const;

  std::optional<std::size_t> orderOfKernel(LabelId label) const;
  /// "Queue 2 (upload)".
  QString queueTitle(QueueId id) const;
  /// "camera (4711)", or empty if the run has only one process.
  QString processText(ProcessId id) const;
  /// "4 MiB · USE_HOST_PTR", led by the kind if it is not a plain buffer.
  QString bufferText(const BufferInfo& info) const;
  /// When it was created, released and freed, a line each.
  QString lifetimeText(const BufferInfo& info) const;
};

/// "#3", as in reports.
inline QString idText(BufferId id) { return '#' + QString::number(number(id)); }

/// Memory with no cl_mem is allocated and freed, where a buffer is created and released.
inline bool isAllocation(const BufferInfo& info) { return info.kind >= BufferKind::Svm; }

/// "measured", "inferred" or "emulated"; empty if there is no evidence.
QString evidenceText(const Overview& overview, const ZeroCopy& answer);

/// How many spans a track has, at the cost of a few.
std::uint64_t countSpans(Session& session, TrackId track);

Overview loadOverview(Session& session, const Suppressions& suppressions = {});

}  // namespace bufscope
