#include "model/query/link_reader.h"

#include <algorithm>

#include "model/query/collect.h"

namespace bufscope {

std::optional<CommandInfo> LinkReader::command(CallId call) {
  Rows row = database_.query(
      "SELECT queue, thread, start - queued_for, start, start + duration, estimated, label, stack, "
      "bytes FROM commands WHERE call = ?",
      call);
  if (!row.next()) return std::nullopt;
  CommandInfo info{.span = {.kind = SpanKind::OtherCommand, .call = call}};
  Span& span = info.span;
  row.into(info.queue, info.thread, info.enqueued, span.start, span.end, span.estimated, span.label,
           span.stack, span.value);
  return info;
}

std::vector<CommandInfo> LinkReader::awaitedBy(CallId call) {
  std::vector<CommandInfo> commands;
  for (const CallId awaited : column<CallId>(database_.query(
           "SELECT awaited FROM dependencies WHERE call = ? ORDER BY awaited LIMIT ?", call,
           kLimit)))
    if (const auto info = command(awaited)) commands.push_back(*info);
  return commands;
}

std::vector<EventStep> LinkReader::eventOf(CallId call) {
  return collect<EventStep>(
      database_.query(
          "SELECT role, call, label, stack, thread, time FROM event_steps "
          "WHERE event = ?1 AND call IN ("
          "SELECT * FROM (SELECT call FROM event_steps WHERE event = ?1 ORDER BY call LIMIT ?2) "
          "UNION SELECT max(call) FROM event_steps WHERE event = ?1) ORDER BY call",
          call, kLimit - 1),
      [](Rows& row, EventStep& step) {
        row.into(step.role, step.call, step.label, step.stack, step.thread, step.time);
        step.role = std::min(step.role, EventRole::Set);
      });
}

std::vector<std::pair<BufferId, LabelId>> LinkReader::kernelsOfBuffers() {
  return collect<std::pair<BufferId, LabelId>>(
      database_.query("SELECT buffer, label FROM buffer_kernels"),
      [](Rows& row, auto& use) { row.into(use.first, use.second); });
}

}  // namespace bufscope
