#include "model/query/link_reader.h"

#include <algorithm>

#include <algorithm>
#include <utility>
#include "model/database/step_chunk.h"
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
  std::vector<EventStep> steps;
  for (Rows rows =
           database_.query("SELECT steps FROM step_chunks WHERE id IN (SELECT id FROM step_chunks "
                           "WHERE last_event >= ?1 AND first_event <= ?1) ORDER BY id",
                           call);
       rows.next();) {
    readSteps(rows.take<std::string>(), call, steps);
    if (std::cmp_greater(steps.size(), kLimit))
      steps.erase(steps.begin() + kLimit - 1, steps.end() - 1);
  }
  // A wait list may name an event twice.
  std::ranges::stable_sort(steps, {}, &EventStep::call);
  steps.erase(std::unique(steps.begin(), steps.end(),
                          [](const auto& a, const auto& b) { return a.call == b.call; }),
              steps.end());
  return steps;
}

std::vector<std::pair<BufferId, LabelId>> LinkReader::kernelsOfBuffers() {
  return collect<std::pair<BufferId, LabelId>>(
      database_.query("SELECT buffer, label FROM buffer_kernels"),
      [](Rows& row, auto& use) { row.into(use.first, use.second); });
}

}  // namespace bufscope
