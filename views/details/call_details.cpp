#include <algorithm>
#include <array>

#include "model/data/wording.h"
#include "model/query/time_text.h"
#include "views/details/details_builder.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

/// No more lanes than this are searched for one call.
constexpr std::size_t kMostSearched = 256;

/// Whether `call` names the call that the span stands for.
bool isOfItsCall(const Span& span) {
  return span.kind != SpanKind::CameraOwns && span.kind < SpanKind::HostWrite;
}

QString stretchText(const Span& span) {
  if (span.end == kOpenEnd) return "since " + momentText(span.start);
  return toQt(durationText(span.end - span.start)) + " from " + momentText(span.start);
}

class CallPage {
 public:
  explicit CallPage(DetailsBuilder& page)
      : page_(page), selection_(page.request.selection), links_(page.session.links()) {
    if (!selection_.span || isOfItsCall(*selection_.span))
      call_ = selection_.span ? selection_.span->call : selection_.call;
    if (call_ == CallId{}) return;
    command_ = links_.command(call_);
    event_ = links_.eventOf(call_);
    findHostCall();
  }

  void describe() {
    addHeading();
    addHostCall();
    addCommand();
    addFindings();
    const bool isLaunch = call_ != CallId{} && describeLaunch(page_, call_);
    addAwaited();
    addEvent();
    if (!isLaunch) addBuffers();
    page_.addStack("Stack", selection_.span ? selection_.span->stack
                            : host_         ? host_->stack
                            : command_      ? command_->span.stack
                                            : StackId{});
  }

 private:
  std::optional<Span> spanOn(TrackId track, Time time) {
    for (const Span& span : page_.session.spans(track, time, time, 0))
      if (span.call == call_) return span;
    return std::nullopt;
  }

  bool tryThread(ThreadId thread, Time time) {
    host_ = spanOn({TrackKind::ThreadCalls, number(thread)}, time);
    if (host_) thread_ = thread;
    return host_.has_value();
  }

  void findHostCall() {
    const Time time = selection_.span ? selection_.span->start : selection_.time;
    if (command_ && tryThread(command_->thread, command_->enqueued)) return;
    if (!event_.empty() && tryThread(event_.front().thread, event_.front().time)) return;
    if (tryThread(selection_.thread, time)) return;
    const std::vector<ThreadInfo>& threads = page_.overview.threads;
    for (std::size_t i = 0; i < std::min(threads.size(), kMostSearched); ++i)
      if (tryThread(threads[i].id, time)) return;
  }

  /// As its queue's track has it, with its kind.
  Selection selectionOf(const CommandInfo& command) {
    Span span = command.span;
    for (const Span& each : page_.session.spans({TrackKind::QueueCommands, number(command.queue)},
                                                span.start, span.start, 0))
      if (each.call == command.span.call) span = each;
    return {.span = span, .queue = command.queue, .track = TrackKind::QueueCommands};
  }

  bool isSelected(TrackKind track) const { return selection_.span && selection_.track == track; }

  void addHeading() {
    const BufferInfo* buffer = page_.overview.buffer(selection_.buffer);
    const ThreadInfo* thread = page_.overview.thread(host_ ? thread_ : selection_.thread);
    page_.details.facts = dotted({buffer ? toQt(buffer->name) : "",
                                  command_ ? page_.overview.queueTitle(command_->queue) : "",
                                  thread ? toQt(thread->name) : "",
                                  thread ? page_.overview.processText(thread->process) : ""});
    if (const std::optional<Span>& span = selection_.span) {
      page_.details.heading = spanTitle(*span, selection_.track, page_.label(span->label));
      // Otherwise the sections below say the same.
      const bool toldBelow =
          span->count == 1 && ((isSelected(TrackKind::ThreadCalls) && host_) ||
                               (isSelected(TrackKind::QueueCommands) && command_));
      if (!toldBelow) page_.add({.text = spanFacts(*span, selection_.track).join('\n')});
    } else if (host_ || command_) {
      page_.details.heading = page_.label(host_ ? host_->label : command_->span.label);
    } else {
      page_.details.heading = "Call " + toQt(countText(number(call_)));
      page_.add({.text = "The session holds nothing more about this call."});
    }
  }

  void addHostCall() {
    if (!host_) return;
    const bool returned = host_->end != kOpenEnd;
    const bool isCallback = host_->kind == SpanKind::Callback;
    Section section{isCallback ? "The callback" : "The call"};
    if (page_.label(host_->label) != page_.details.heading)
      section.facts.emplace_back("Function", page_.label(host_->label));
    section.facts.emplace_back(returned ? "Took" : "In progress", stretchText(*host_));
    if (returned && !isCallback)
      section.facts.emplace_back("Result", toQt(statusText(host_->value)));
    if (const auto wait = page_.session.times().wait(call_))
      section.facts.emplace_back("Blocked", toQt(waitText(*wait)));
    page_.add(std::move(section));
  }

  void addCommand() {
    if (!command_) return;
    const Span& span = command_->span;
    Section section{"The command"};
    if (span.estimated) {
      section.text =
          "The driver gave no usable times, so how long it was queued and how long it ran are "
          "unknown.";
      section.facts.emplace_back("Within", stretchText(span));
    } else {
      section.facts.emplace_back(
          "Queued for", toQt(durationText(std::max<Time>(span.start - command_->enqueued, 0))));
      section.facts.emplace_back("Ran", stretchText(span));
    }
    if (span.value > 0) section.facts.emplace_back("Size", toQt(bytesText(span.value)));
    if (!isSelected(TrackKind::QueueCommands)) {
      section.stops.push_back(page_.spanLink(page_.label(span.label), selectionOf(*command_)));
      section.stops.back().note = "on " + page_.overview.queueTitle(command_->queue);
    } else if (const ThreadInfo* thread = page_.overview.thread(thread_)) {
      section.stops.push_back(page_.spanLink(
          "Enqueued", {.span = host_, .thread = thread_, .track = TrackKind::ThreadCalls}));
      section.stops.back().note = "by " + toQt(thread->name);
    }
    page_.add(std::move(section));
  }

  void addFindings() {
    if (!host_) return;
    std::map<FindingId, Span> marked;
    std::size_t read = 0;
    page_.session.forEachSpanWhile({TrackKind::AllMarks}, host_->start, host_->end,
                                   [&](const Span& mark) {
                                     if (mark.call == call_)
                                       marked.emplace(static_cast<FindingId>(mark.value), mark);
                                     return ++read < kMostSearched;
                                   });
    page_.addMarkedFindings("Findings at this call", marked);
  }

  void addAwaited() {
    if (call_ == CallId{}) return;
    const std::vector<CommandInfo> awaited = links_.awaitedBy(call_);
    page_.addPaged(
        {"It waits for", awaited.size() < LinkReader::kLimit ? "" : "Only the first are listed."},
        awaited.size(), [&](std::size_t i) {
          Stop stop = page_.spanLink(page_.label(awaited[i].span.label), selectionOf(awaited[i]));
          stop.note = "on " + page_.overview.queueTitle(awaited[i].queue);
          return stop;
        });
  }

  QString eventText() const {
    const auto has = [this](EventRole role) {
      return std::any_of(event_.begin(), event_.end(),
                         [role](const EventStep& step) { return step.role == role; });
    };
    const Summary& run = page_.overview.summary;
    const bool isWhole = event_.size() < LinkReader::kLimit;
    QStringList sentences;
    if (!isWhole) sentences << "Only its first steps and its last are listed.";
    if (isWhole && !has(EventRole::AwaitedByHost) && !has(EventRole::AwaitedByCommand))
      sentences << (run.finished ? "No wait or wait list named it."
                                 : "No wait or wait list has named it yet.");
    if (!has(EventRole::ReleasedLast) && !has(EventRole::ReleasedTooOften))
      sentences << (!run.finished              ? "The program still holds it."
                    : has(EventRole::Released) ? "Its last reference was never released."
                                               : "Nobody released it.");
    if (!sentences.isEmpty() && run.lostRecords > 0)
      sentences << "Records were lost, so steps may be missing.";
    return sentences.join(' ');
  }

  void addEvent() {
    if (event_.empty()) {
      if (command_) page_.add({"Its event", "The program asked for none."});
      return;
    }
    static constexpr std::array kRoles{"Created",
                                       "Retained",
                                       "Released",
                                       "Last reference released",
                                       "Released once too often",
                                       "Awaited",
                                       "Awaited",
                                       "Given a callback",
                                       "Set"};
    page_.addPaged({"Its event", eventText()}, event_.size(), [this](std::size_t i) {
      const EventStep& step = event_[i];
      QString text = kRoles.at(number(step.role));
      const QString name = page_.label(step.label);
      if (!name.startsWith("clRe")) text += " by " + name;
      Stop stop = page_.stepStop({text.toStdString(), step.stack, step.call, step.time},
                                 DetailsBuilder::toneOf(name));
      const ThreadInfo* thread =
          step.thread == thread_ ? nullptr : page_.overview.thread(step.thread);
      stop.note = dotted({momentText(step.time), thread ? toQt(thread->name) : ""});
      if (step.role == EventRole::ReleasedTooOften) stop.severity = Severity::Error;
      return stop;
    });
  }

  void addBuffers() {
    std::vector<Stop> stops;
    bool hasSelected = false;
    std::size_t searched = 0;
    for (const BufferInfo& buffer : page_.overview.buffers) {
      if (!command_ || buffer.created > command_->enqueued) break;
      if (buffer.released < command_->enqueued) continue;
      if (++searched > kMostSearched) break;
      const std::optional<Span> use =
          spanOn({TrackKind::BufferUses, number(buffer.id)}, command_->span.start);
      if (!use) continue;
      hasSelected |= buffer.id == selection_.buffer;
      const bool reads = use->kind == SpanKind::KernelRead || use->kind == SpanKind::TransferRead;
      const bool writes =
          use->kind == SpanKind::KernelWrite || use->kind == SpanKind::TransferWrite;
      stops.push_back(page_.bufferLink(buffer, reads    ? "Reads "
                                               : writes ? "Writes "
                                               : use->kind == SpanKind::KernelMayWrite
                                                   ? "May write "
                                                   : ""));
    }
    if (const BufferInfo* buffer = page_.overview.buffer(selection_.buffer); buffer && !hasSelected)
      stops.push_back(page_.bufferLink(*buffer));
    page_.addPaged(
        {stops.size() == 1 ? "Buffer" : "Buffers",
         searched > kMostSearched ? "Too many were alive to search them all, so it may use others."
                                  : ""},
        stops.size(), [&stops](std::size_t i) { return stops[i]; });
  }

  DetailsBuilder& page_;
  const Selection& selection_;
  LinkReader links_;
  CallId call_{};
  ThreadId thread_{};  ///< Of `host_`.
  std::optional<Span> host_;
  std::optional<CommandInfo> command_;
  std::vector<EventStep> event_;
};

}  // namespace

void describeCall(DetailsBuilder& page) { CallPage(page).describe(); }

}  // namespace bufscope
