#pragma once

#include <QString>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "model/data/time_range.h"
#include "views/shared/overview.h"
#include "views/shared/selection.h"
#include "views/tables/table_rows.h"

// Reads the calls of all threads together, a bounded stretch at a time.
namespace bufscope {

enum class CallColumn : std::uint8_t { Start, Function, Thread, Duration, Result, Site };

struct ListedCall {
  Span span;
  ThreadId thread{};
  QString function;  ///< With its kernel, if it launches one.
  QString place;
};

struct CallRequest {
  TimeRange range;
  QString filter;
  TableSort sort;
  std::size_t limit = 0;
  std::optional<Time> resumeAt;  ///< The `next` of the batch before.

  bool byTime() const { return sort.column < 0 || sort == TableSort{0, false}; }
};

struct CallBatch {
  /// By time, about `limit` calls that follow those before. In another order, the first `limit`
  /// of the stretch that was read.
  std::vector<ListedCall> calls;
  std::optional<Time> next;  ///< Empty at the end of the range.
};

CallBatch readCalls(Session& session, const Overview& overview, const CallRequest& request,
                    const std::stop_token& stop);
/// Sorts them, and drops all but the first `limit`.
void keepFirstCalls(std::vector<ListedCall>& calls, TableSort sort, std::size_t limit);

Selection selectionOfCall(const Span& span, ThreadId thread);
/// Visits the calls that begin at `from` or later, roughly by time, until `visit` returns false.
void searchCalls(Session& session, const Overview& overview, Time from, const std::stop_token& stop,
                 const std::function<bool(const Span&, ThreadId)>& visit);

}  // namespace bufscope
