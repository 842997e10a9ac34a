#pragma once

#include <optional>

#include "model/data/finding.h"
#include "model/data/span.h"

namespace bufscope {

/// What all views point at: one occurrence of a finding, else a span or a call, else a buffer, a
/// thread or a queue, else nothing.
struct Selection {
  FindingId finding{};
  std::optional<Span> span;
  BufferId buffer{};  ///< The lane that it lies on is this buffer's,
  ThreadId thread{};  ///< this thread's,
  QueueId queue{};    ///< or this queue's.
  TrackKind track{};  ///< Of `span`.
  CallId call{};
  Time time = 0;

  /// The occurrence that the finding's texts describe.
  static Selection of(const Finding& finding) {
    const bool onThread = finding.buffers.empty();
    return {.finding = finding.id,
            .buffer = onThread ? BufferId{} : finding.buffers.front(),
            .thread = onThread ? finding.thread : ThreadId{},
            .call = finding.call,
            .time = finding.time};
  }

  bool hasFinding() const { return finding != FindingId{}; }
  bool empty() const {
    return !hasFinding() && !span && call == CallId{} && buffer == BufferId{} &&
           thread == ThreadId{} && queue == QueueId{};
  }
  bool operator==(const Selection&) const = default;
};

}  // namespace bufscope
