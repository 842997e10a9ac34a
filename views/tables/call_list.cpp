#include "views/tables/call_list.h"

#include <algorithm>
#include <compare>
#include <unordered_map>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

/// A batch looks at about this many calls, so that the other views' queries get their turn.
constexpr std::size_t kCallsScanned = 40'000;

class CallNamer {
 public:
  explicit CallNamer(Session& session) : session_(session) {}

  ListedCall named(const Span& span, ThreadId thread) {
    places_.add(session_, span.stack);
    QString function = label(span.label);
    if (span.kind == SpanKind::Callback) {
      function = dotted({"callback", function});
    } else if (function == u"clEnqueueNDRangeKernel" || function == u"clEnqueueTask") {
      if (const std::optional<CommandInfo> command = session_.links().command(span.call))
        function = dotted({function, label(command->span.label)});
    }
    return {span, thread, function, places_.at(span.stack)};
  }

 private:
  QString label(LabelId id) {
    const auto [entry, isNew] = labels_.try_emplace(id);
    if (isNew) entry->second = toQt(session_.label(id));
    return entry->second;
  }

  Session& session_;
  Places places_;
  std::unordered_map<LabelId, QString> labels_;
};

bool callHolds(const ListedCall& call, const QString& filter) {
  return call.function.contains(filter, Qt::CaseInsensitive) ||
         call.place.contains(filter, Qt::CaseInsensitive) ||
         (call.span.kind == SpanKind::FailedCall &&
          toQt(statusText(call.span.value)).contains(filter, Qt::CaseInsensitive));
}

std::strong_ordering compareCalls(const ListedCall& a, const ListedCall& b, int column) {
  switch (static_cast<CallColumn>(std::max(column, 0))) {
    case CallColumn::Function:
      return std::compare_three_way()(a.function.compare(b.function), 0);
    case CallColumn::Thread:
      return a.thread <=> b.thread;
    case CallColumn::Duration:
      return a.span.end - a.span.start <=> b.span.end - b.span.start;
    case CallColumn::Result:
      return a.span.value <=> b.span.value;
    case CallColumn::Site:
      return std::compare_three_way()(a.place.compare(b.place), 0);
    default:
      return a.span.start <=> b.span.start;
  }
}

}  // namespace

void keepFirstCalls(std::vector<ListedCall>& calls, TableSort sort, std::size_t limit) {
  const auto end = calls.begin() + static_cast<std::ptrdiff_t>(std::min(limit, calls.size()));
  std::partial_sort(
      calls.begin(), end, calls.end(), [sort](const ListedCall& a, const ListedCall& b) {
        const std::strong_ordering order = compareCalls(a, b, sort.column);
        return std::is_eq(order) ? a.span.call < b.span.call : std::is_lt(order) != sort.descending;
      });
  calls.erase(end, calls.end());
}

CallBatch readCalls(Session& session, const Overview& overview, const CallRequest& request,
                    const std::stop_token& stop) {
  const Time from = request.resumeAt.value_or(request.range.from);
  const std::size_t mostKept = request.byTime() ? request.limit : kCallsScanned;
  const std::size_t mostScanned =
      std::max<std::size_t>(kCallsScanned / std::max<std::size_t>(overview.threads.size(), 1), 500);
  CallNamer namer(session);
  CallBatch batch;
  // Every thread has been read up to here. It never parts calls that begin together.
  Time horizon = kOpenEnd;
  for (const ThreadInfo& thread : overview.threads) {
    if (stop.stop_requested()) throw Cancelled();
    const bool takesAll = toQt(thread.name).contains(request.filter, Qt::CaseInsensitive);
    std::size_t scanned = 0;
    std::size_t kept = 0;
    Time last = from;
    const auto visit = [&](const Span& span) {
      if (request.resumeAt && span.start < from) return true;
      if (span.start > last && (kept >= mostKept || scanned >= mostScanned))
        horizon = std::min(horizon, span.start);
      if (span.start >= horizon) return false;
      last = std::max(last, span.start);
      ++scanned;
      if (ListedCall call = namer.named(span, thread.id);
          takesAll || callHolds(call, request.filter)) {
        batch.calls.push_back(std::move(call));
        ++kept;
      }
      return true;
    };
    session.forEachSpanWhile({TrackKind::ThreadCalls, number(thread.id)}, from, request.range.to,
                             visit);
  }
  std::erase_if(batch.calls,
                [horizon](const ListedCall& call) { return call.span.start >= horizon; });
  keepFirstCalls(batch.calls, request.sort, request.byTime() ? batch.calls.size() : request.limit);
  if (horizon != kOpenEnd) batch.next = horizon;
  return batch;
}

Selection selectionOfCall(const Span& span, ThreadId thread) {
  return {.span = span,
          .thread = thread,
          .track = TrackKind::ThreadCalls,
          .call = span.call,
          .time = span.start};
}

void searchCalls(Session& session, const Overview& overview, Time from, const std::stop_token& stop,
                 const std::function<bool(const Span&, ThreadId)>& visit) {
  const Time end = std::min(overview.summary.duration, TimeRange::kLatest);
  bool goesOn = true;
  // Widening steps, so that one busy thread is not read to its end before the next is begun.
  for (Time reach = 10'000'000; goesOn && from <= end; from += reach, reach *= 2) {
    for (const ThreadInfo& thread : overview.threads) {
      session.forEachSpanWhile({TrackKind::ThreadCalls, number(thread.id)}, from, from + reach - 1,
                               [&](const Span& span) {
                                 if (stop.stop_requested()) throw Cancelled();
                                 goesOn = span.start < from || visit(span, thread.id);
                                 return goesOn;
                               });
      if (!goesOn) break;
    }
  }
}

}  // namespace bufscope
