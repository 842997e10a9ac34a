#include "model/report/html_picture.h"

#include <algorithm>

#include "model/data/wording.h"
#include "model/query/framing.h"
#include "model/query/ruler_ticks.h"

namespace bufscope {
namespace {

constexpr double kWidth = 960;
constexpr double kHeaderWidth = 190;
constexpr double kRulerHeight = 22;
constexpr double kRowHeight = 28;
constexpr double kLetterWidth = 6.4;
constexpr std::size_t kMostOfAKind = 3;

/// Its class in the style sheet, and what it does.
struct Look {
  std::string_view style;
  std::string_view deed;
};

Look lookOf(const Span& span) {
  switch (span.kind) {
    case SpanKind::WaitingCall:
      return {"wait", "(waits)"};
    case SpanKind::FailedCall:
      return {"failed", "fails"};
    case SpanKind::Kernel:
      return {"write"};
    case SpanKind::KernelRead:
      return {"read", "reads"};
    case SpanKind::KernelMayWrite:
      return {"write", "may write"};
    case SpanKind::KernelWrite:
      return {"write", "writes"};
    case SpanKind::TransferRead:
    case SpanKind::TransferWrite:
      return {"transfer"};
    case SpanKind::MapCommand:
      return {"map"};
    case SpanKind::MappedForReading:
      return {"map", "mapped for reading"};
    case SpanKind::MappedForWriting:
      return {"map", "mapped for writing"};
    case SpanKind::MappedToInvalidate:
      return {"map", "mapped to invalidate"};
    case SpanKind::CameraOwns:
      return {"host", "the camera owns it"};
    case SpanKind::HostWrite:
      return {"map", "write while mapped"};
    case SpanKind::StrayHostRead:
      return {"host", "read while not mapped"};
    case SpanKind::StrayHostWrite:
      return {"host", "write while not mapped"};
    case SpanKind::CopyToHost:
      return {"copy", "copy to host"};
    case SpanKind::CopyToDevice:
      return {"copy", "copy to device"};
    case SpanKind::Discard:
      return {"copy", "contents discarded"};
    case SpanKind::Gap:
      return {"wait", "no data"};
    default:
      return {"call"};
  }
}

std::string captionOf(Session& session, const Span& span) {
  if (span.count > 1) return countText(span.count) + " merged";
  const std::string_view deed = lookOf(span).deed;
  if (span.kind >= SpanKind::MappedForReading) return std::string(deed);
  return fmt::format("{}{}{}", session.label(span.label), deed.empty() ? "" : " ", deed);
}

/// With no font at hand, by an average letter. Empty if too little would be left.
std::string fitted(std::string text, double width) {
  const auto room = static_cast<std::size_t>(std::max(width / kLetterWidth, 0.0));
  if (text.size() > room && text.starts_with("clEnqueue")) text.erase(0, 9);
  if (text.size() <= room) return text;
  if (room < 5) return {};
  std::size_t end = room - 1;
  while (end > 0 && utf8CharacterLength(std::string_view(text).substr(end)) == 0) --end;
  return text.substr(0, end) + "…";
}

class Picture {
 public:
  Picture(const Report& report, const Finding& finding, const std::vector<Step>& story)
      : report_(report), session_(report.session), finding_(finding), story_(story) {
    const TimeRange run = TimeRange::ofRun(report.summary.duration);
    scale_ = {frameFinding(session_, finding, finding.time, run), kHeaderWidth,
              kWidth - kHeaderWidth};
  }

  Html draw() {
    addSteps();
    addRow("", {TrackKind::Gaps});
    addThreads();
    addQueues();
    addBuffers();
    Html svg;
    svg.add(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="The timeline around this finding">)",
            kWidth, top_);
    addRuler(svg);
    svg.add(R"(<path class="moment" d="M{:.1f} {}V{}"/>{}</svg>)", scale_.x(finding_.time),
            kRulerHeight, top_, rows_);
    return svg;
  }

 private:
  bool isOfStory(const Span& span) const {
    return span.count == 1 && span.call != CallId{} && span.kind != SpanKind::CameraOwns &&
           std::ranges::count(story_, span.call, &Step::call) != 0;
  }

  /// Each kernel has one of its own, as in the window.
  std::string colourOf(const Span& span) const {
    constexpr std::ptrdiff_t kColours = 6;
    const auto kernel = std::ranges::find(kernels_, span.label);
    if (span.kind < SpanKind::KernelRead || span.kind > SpanKind::Kernel || span.count > 1 ||
        kernel == kernels_.end())
      return {};
    return fmt::format(" kernel{}", (kernel - kernels_.begin()) % kColours);
  }

  std::vector<Span> spansOf(TrackId track) {
    return session_.spans(track, scale_.range.from, scale_.range.to, scale_.timeFor(4));
  }

  void addRuler(Html& svg) const {
    const RulerTicks ruler = rulerTicks(scale_, 100);
    svg.add(R"(<text class="quiet" x="8" y="15">{}</text>)", ruler.base);
    for (const Tick& tick : ruler.ticks) {
      const double x = scale_.x(tick.time);
      svg.add(R"(<path class="grid" d="M{:.1f} 4V{}"/>)", x, top_);
      svg.add(R"(<text class="quiet" x="{:.1f}" y="15">{}</text>)", x + 4,
              fitted(tick.label, kWidth - x - 4) == tick.label ? tick.label : "");
    }
  }

  void beginRow(const std::string& name) {
    rows_.add(R"(<path class="grid" d="M0 {}H{}"/><text x="8" y="{}">{}</text>)", top_, kWidth,
              top_ + 18, fitted(name, kHeaderWidth - 12));
  }

  /// Numbers that would overlap move aside, and those out of view stand at the edge.
  void addSteps() {
    constexpr double kPitch = 20;
    beginRow("Steps");
    std::vector<double> places;
    places.reserve(story_.size());
    for (const Step& step : story_)
      places.push_back(std::max(scale_.x(step.time),
                                places.empty() ? kHeaderWidth + 9 : places.back() + kPitch));
    double limit = kWidth - 10;
    for (std::size_t i = places.size(); i-- > 0; limit = places[i] - kPitch)
      places[i] = std::min(places[i], limit);
    for (std::size_t i = 0; i < story_.size(); ++i) {
      const Step& step = story_[i];
      const bool isInView = scale_.range.contains(step.time);
      if (isInView)
        rows_.add(R"(<path class="pin" d="M{:.1f} {}L{:.1f} {}"/>)", places[i], top_ + 19,
                  scale_.x(step.time), top_ + kRowHeight + 2);
      rows_.add(
          R"(<g class="step{}"><title>{}</title><circle cx="{:.1f}" cy="{}" r="8.5"/><text x="{:.1f}" y="{}">{}</text></g>)",
          !isInView                                                  ? " away"
          : step.call == finding_.call && step.time == finding_.time ? " own"
                                                                     : "",
          step.role, places[i], top_ + 11, places[i], top_ + 15, i + 1);
    }
    top_ += kRowHeight;
  }

  void addSpan(const Span& span, double roomEnd) {
    const double left = std::max(scale_.x(span.start), scale_.left);
    const double width = std::max(std::min(scale_.x(span.end), kWidth) - left, 2.0);
    const std::string caption = captionOf(session_, span);
    rows_.add(R"(<g class="{}{}{}{}"><title>{}{}</title>)", lookOf(span).style, colourOf(span),
              span.estimated ? " estimated" : "", isOfStory(span) ? " involved" : "", caption,
              span.estimated ? " (exact time unknown)" : "");
    rows_.add(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="18" rx="2"/>)", left, top_ + 5,
              width);
    // What is too brief for its caption has it beside it.
    const bool isBeside = fitted(caption, width - 6).empty();
    const double start = left + 4 + (isBeside ? width : 0);
    const double end = isBeside ? roomEnd : std::min(left + width, roomEnd);
    if (const std::string shown = fitted(caption, end - start - 2); !shown.empty())
      rows_.add(R"(<text class="{}" x="{:.1f}" y="{}">{}</text>)", isBeside ? "quiet" : "on", start,
                top_ + 18, shown);
    rows_.add("</g>");
  }

  /// False, and no row, if the track has nothing in view.
  bool addRow(const std::string& name, TrackId track) {
    const std::vector<Span> spans = spansOf(track);
    if (spans.empty()) return false;
    beginRow(name);
    for (std::size_t i = 0; i < spans.size(); ++i)
      addSpan(spans[i], i + 1 < spans.size() ? scale_.x(spans[i + 1].start) : kWidth);
    top_ += kRowHeight;
    return true;
  }

  /// Those with a step of the story, or else the first few that are busy.
  void addInvolved(const std::vector<std::pair<std::string, TrackId>>& tracks) {
    std::size_t added = 0;
    for (const auto& [name, track] : tracks)
      if (added < kMostOfAKind && hasStep(track)) added += addRow(name, track) ? 1 : 0;
    if (added > 0) return;
    for (const auto& [name, track] : tracks)
      if (added < kMostOfAKind) added += addRow(name, track) ? 1 : 0;
  }

  bool hasStep(TrackId track) {
    if (track == TrackId{TrackKind::ThreadCalls, number(finding_.thread)}) return true;
    return std::ranges::any_of(commands_, [track](const CommandInfo& command) {
      return track == TrackId{TrackKind::ThreadCalls, number(command.thread)} ||
             track == TrackId{TrackKind::QueueCommands, number(command.queue)};
    });
  }

  void addThreads() {
    for (const Step& step : story_)
      if (const auto command = session_.links().command(step.call)) commands_.push_back(*command);
    std::vector<std::pair<std::string, TrackId>> tracks;
    for (const ThreadInfo& thread : session_.threads())
      tracks.push_back({thread.name, {TrackKind::ThreadCalls, number(thread.id)}});
    addInvolved(tracks);
  }

  void addQueues() {
    std::vector<std::pair<std::string, TrackId>> tracks;
    for (const QueueInfo& queue : session_.queues())
      tracks.push_back({queueText(queue), {TrackKind::QueueCommands, number(queue.id)}});
    addInvolved(tracks);
  }

  void addBuffers() {
    constexpr std::pair<TrackKind, std::string_view> kRows[] = {{TrackKind::BufferMaps, "maps"},
                                                                {TrackKind::BufferUses, "commands"},
                                                                {TrackKind::HostAccesses, "host"},
                                                                {TrackKind::ShadowCopies, "copies"},
                                                                {TrackKind::CameraHolds, "camera"}};
    for (std::size_t i = 0; i < std::min(finding_.buffers.size(), kMostOfAKind); ++i) {
      const auto buffer = report_.buffers.find(finding_.buffers[i]);
      if (buffer == report_.buffers.end()) continue;
      const std::uint32_t id = number(buffer->first);
      for (const auto& [kind, part] : kRows) {
        const std::string tail = fmt::format(" #{}: {}", id, part);
        const double room = kHeaderWidth - 16 - kLetterWidth * static_cast<double>(tail.size() + 2);
        addRow(fitted(buffer->second.name, room) + tail, {kind, id});
      }
    }
  }

  const Report& report_;
  Session& session_;
  const Finding& finding_;
  const std::vector<Step>& story_;
  std::vector<LabelId> kernels_ = session_.kernels().labels();
  std::vector<CommandInfo> commands_;
  TimeScale scale_;
  Html rows_;
  double top_ = kRulerHeight;
};

}  // namespace

Html pictureOf(const Report& report, const Finding& finding, const std::vector<Step>& story) {
  return Picture(report, finding, story).draw();
}

}  // namespace bufscope
