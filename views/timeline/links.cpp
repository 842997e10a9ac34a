#include "views/timeline/links.h"

#include <algorithm>

#include "model/data/wording.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

/// More arrows than this to one side explain nothing. The details list them all.
constexpr std::size_t kMostLinks = 16;

struct CallOnThread {
  LaneId lane;
  Span span;
};

/// Looks on every thread unless one is given.
std::optional<CallOnThread> findCall(Session& session, const Overview& overview, CallId call,
                                     ThreadId thread, Time time) {
  std::optional<CallOnThread> found;
  for (std::size_t i = 0; i < overview.threads.size() && !found; ++i) {
    const ThreadId id = overview.threads[i].id;
    if (thread != ThreadId{} && id != thread) continue;
    session.forEachSpanWhile({TrackKind::ThreadCalls, number(id)}, time, time,
                             [&](const Span& span) {
                               if (span.call == call) found = {{LaneKind::Thread, i}, span};
                               return !found;
                             });
  }
  return found;
}

class Linker {
 public:
  Linker(Session& session, const Overview& overview, SelectionLinks& result)
      : session_(session), overview_(overview), result_(result) {}

  void linkCall(const Selection& selection) {
    LinkReader reader = session_.links();
    const std::optional<CommandInfo> command = reader.command(selection.call);
    const std::optional<CallOnThread> call =
        command ? findCall(session_, overview_, selection.call, command->thread, command->enqueued)
                : findCall(session_, overview_, selection.call, selection.thread, selection.time);
    if (!selection.span) locate(selection, call, command);

    std::optional<End> begins = startOf(command);
    if (call) {
      add(End{{call->lane, call->span.start}}, begins);
      if (call->span.kind == SpanKind::WaitingCall) add(endOf(command), returnOf(call));
    }
    if (!command) begins = returnOf(call);
    const std::vector<CommandInfo> awaited = reader.awaitedBy(selection.call);
    for (std::size_t i = awaited.size() - std::min(awaited.size(), kMostLinks); i < awaited.size();
         ++i)
      add(endOf(awaited[i]), begins);
    linkEvent(reader.eventOf(selection.call), endOf(command));
  }

 private:
  struct End {
    Anchor anchor;
    bool estimated = false;
  };

  void locate(const Selection& selection, const std::optional<CallOnThread>& call,
              const std::optional<CommandInfo>& command) {
    const auto start = startOf(command);
    if (command && start && (!call || selection.queue != QueueId{})) {
      if (!result_.lane) result_.lane = start->anchor.lane;
      result_.extent = {command->span.start, command->span.end};
      result_.description = toQt(session_.label(command->span.label));
    } else if (call) {
      if (!result_.lane) result_.lane = call->lane;
      result_.extent = {call->span.start, call->span.end};
      result_.description = toQt(session_.label(call->span.label));
    }
  }

  void linkEvent(const std::vector<EventStep>& steps, std::optional<End> completes) {
    for (const EventStep& step : steps) {
      const auto thread = laneOf(overview_, {.thread = step.thread});
      if (step.role == EventRole::Set && thread) completes = End{{*thread, step.time}};
    }
    std::size_t drawn = 0;
    for (const EventStep& step : steps) {
      const bool byHost = step.role == EventRole::AwaitedByHost;
      if (!byHost && step.role != EventRole::AwaitedByCommand) continue;
      if (++drawn > kMostLinks) break;
      add(completes,
          byHost ? returnOf(findCall(session_, overview_, step.call, step.thread, step.time))
                 : startOf(session_.links().command(step.call)));
    }
  }

  std::optional<End> onQueue(const CommandInfo& command, Time time) const {
    const std::optional<LaneId> lane = laneOf(overview_, {.queue = command.queue});
    if (!lane) return {};
    return End{{*lane, time}, command.span.estimated};
  }
  std::optional<End> startOf(const std::optional<CommandInfo>& command) const {
    return command ? onQueue(*command, command->span.start) : std::nullopt;
  }
  std::optional<End> endOf(const std::optional<CommandInfo>& command) const {
    return command ? onQueue(*command, command->span.end) : std::nullopt;
  }
  std::optional<End> returnOf(const std::optional<CallOnThread>& call) const {
    if (!call) return {};
    return End{{call->lane, std::min(call->span.end, overview_.summary.duration)}};
  }

  void add(const std::optional<End>& from, const std::optional<End>& to) {
    if (from && to)
      result_.links.push_back({from->anchor, to->anchor, from->estimated || to->estimated});
  }

  Session& session_;
  const Overview& overview_;
  SelectionLinks& result_;
};

/// The story is of one occurrence, and says nothing of the calls around the others.
void linkStory(const Finding& finding, const Selection& selection, SelectionLinks& result) {
  if (!result.lane || selection.call != finding.call || selection.time != finding.time) return;
  std::vector<Anchor> stops{{*result.lane, finding.time, finding.call}};
  for (const Step& step : finding.related) {
    stops.push_back({*result.lane, step.time, step.call});
    if (step.call != CallId{}) result.story.push_back(step.call);
  }
  std::stable_sort(stops.begin(), stops.end(),
                   [](const Anchor& a, const Anchor& b) { return a.time < b.time; });
  for (std::size_t i = 1; i < stops.size() && i <= kMostLinks; ++i)
    result.links.push_back({stops[i - 1], stops[i]});
}

}  // namespace

Selection withLane(Session& session, const Overview& overview, Selection selection) {
  constexpr int kMostAsked = 64;
  const Finding* finding = overview.finding(selection.finding);
  if (!finding || laneOf(overview, selection)) return selection;
  if (finding->buffers.empty()) {
    const auto call = findCall(session, overview, selection.call, {}, selection.time);
    selection.thread = call ? overview.threads[call->lane.index].id : finding->thread;
    return selection;
  }
  selection.buffer = finding->buffers.front();
  // Of those that were made by then, the latest are the likeliest.
  int asked = 0;
  for (auto id = finding->buffers.rbegin(); id != finding->buffers.rend(); ++id) {
    const BufferInfo* buffer = overview.buffer(*id);
    if (!buffer || buffer->created > selection.time) continue;
    if (++asked > kMostAsked) break;
    for (const Span& mark :
         session.spans({TrackKind::BufferMarks, number(*id)}, selection.time, selection.time, 0)) {
      if (mark.value != number(finding->id)) continue;
      selection.buffer = *id;
      return selection;
    }
  }
  return selection;
}

SelectionLinks loadLinks(Session& session, const Overview& overview, const Selection& selection) {
  SelectionLinks result{.lane = laneOf(overview, selection)};
  const BufferInfo* buffer = overview.buffer(selection.buffer);
  if (selection.hasFinding()) {
    result.extent = {selection.time, selection.time};
    if (const Finding* finding = overview.finding(selection.finding)) {
      result.description = toQt(nameOf(finding->severity)) + ": " + toQt(finding->title) + ", at " +
                           momentText(selection.time);
      linkStory(*finding, selection, result);
    }
    return result;
  }

  const std::optional<Span>& span = selection.span;
  if (span) {
    result.extent = {span->start, span->end};
    result.description = spanTitle(*span, selection.track, toQt(session.label(span->label))) +
                         ", " + spanFacts(*span, selection.track).join(", ");
  } else if (selection.call != CallId{} || (!buffer && selection.time != 0)) {
    result.extent = {selection.time, selection.time};
  } else if (buffer) {
    result.extent = {buffer->created, buffer->released};
    result.description =
        overview.bufferText(*buffer) + ", " + overview.lifetimeText(*buffer).replace('\n', ", ");
  }
  const bool isOneCall = !span || (span->count == 1 && span->kind != SpanKind::CameraOwns);
  if (selection.call != CallId{} && isOneCall)
    Linker(session, overview, result).linkCall(selection);
  if (result.extent) {
    result.extent->to =
        std::max(std::min(result.extent->to, overview.summary.duration), result.extent->from);
  }
  return result;
}

}  // namespace bufscope
