#include <algorithm>
#include <map>
#include <utility>

#include "model/data/time_range.h"
#include "model/data/wording.h"
#include "model/query/zero_copy_text.h"
#include "views/details/details_builder.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

/// A summary reads no more spans than this, since a live session asks again and again.
constexpr std::size_t kMostSummarised = 20'000;

class BufferPage {
 public:
  BufferPage(DetailsBuilder& page, const BufferInfo& buffer) : page_(page), buffer_(buffer) {}

  void describe() {
    page_.details.heading = toQt(buffer_.name);
    page_.details.facts =
        dotted({toQt(kindText(buffer_)) + ' ' + idText(buffer_.id),
                buffer_.adopted ? "creation not seen" : toQt(bytesText(buffer_.bytes)),
                page_.overview.processText(buffer_.process)});
    addProperties();
    page_.addFindings("Findings", [this](const Finding& finding) {
      return std::find(finding.buffers.begin(), finding.buffers.end(), buffer_.id) !=
             finding.buffers.end();
    });
    addLifetime();
    addFamily();
    addKernels();
    describeTracedUses(page_, buffer_.id);
    addPointers();
    if (!isAllocation(buffer_)) {
      addReferenceSites();
      addReferences();
    }
    addDriverCount();
    addHoldingEvents();
    page_.addStack(beginning() + " at", buffer_.createdAt);
  }

 private:
  QString beginning() const {
    return buffer_.adopted ? "First seen" : isAllocation(buffer_) ? "Allocated" : "Created";
  }

  TrackId track(TrackKind kind) const { return {kind, number(buffer_.id)}; }

  std::optional<Span> lastLevel(TrackKind kind) {
    const std::vector<Span> last =
        page_.session.spans(track(kind), TimeRange::kLatest, TimeRange::kLatest, 0);
    return last.empty() ? std::nullopt : std::optional(last.front());
  }

  Stop stopOf(const QString& text, const Span& span, Tone tone) {
    Stop stop = page_.stepStop({text.toStdString(), span.stack, span.call, span.start}, tone);
    stop.note = momentText(span.start);
    return stop;
  }

  /// One page of the spans that reach `from` or later.
  void addSpans(Section section, TrackKind kind, Time from, std::size_t total,
                const std::function<Stop(const Span&)>& row) {
    section.total = total;
    section.first = page_.firstRow(section.caption, total);
    std::size_t index = 0;
    page_.session.forEachSpanWhile(track(kind), from, TimeRange::kLatest, [&](const Span& span) {
      if (index++ >= section.first) section.stops.push_back(row(span));
      return section.stops.size() < Section::kPage;
    });
    page_.add(std::move(section));
  }

  void addProperties() {
    if (!buffer_.adopted) {
      QStringList flags;
      for (const std::string& flag : flagNames(buffer_.flags)) flags << toQt(flag);
      page_.add({.facts = {{"Size", toQt(counted(buffer_.bytes, "byte"))},
                           {"Flags", flags.isEmpty() && !isAllocation(buffer_) ? "none given"
                                                                               : flags.join(" | ")},
                           {"Kind", isAllocation(buffer_) ? toQt(kindText(buffer_)) : ""},
                           {"Reached by", toQt(buffer_.reachedBy)}}});
    }
    const ZeroCopy& answer = buffer_.zeroCopy;
    if (answer.verdict == Verdict::Unknown && !isHostShared(buffer_) && answer.copiedBytes == 0)
      return page_.add({"Zero-copy", "Does not apply: the host never maps this buffer."});
    const QString evidence = evidenceText(page_.overview, answer);
    page_.add({.caption = "Zero-copy",
               .facts = {{"Verdict", toQt(nameOf(answer.verdict)) +
                                         (evidence.isEmpty() ? "" : " (" + evidence + ")")},
                         {"Evidence", toQt(answer.reason)},
                         {"Copied", answer.copiedBytes > 0 ? toQt(copiesText(answer)) : ""}}});
  }

  void addLifetime() {
    Section section{"Lifetime"};
    section.stops.push_back(
        stopOf(beginning(), {.start = buffer_.created, .stack = buffer_.createdAt}, Tone::Neutral));
    section.stops.back().primary = true;
    const std::optional<Span> last = lastLevel(TrackKind::BufferReferences);
    if (buffer_.released != kOpenEnd) {
      section.stops.push_back(stopOf(
          isAllocation(buffer_) ? "Freed" : "Released",
          last && last->value <= 0 ? *last : Span{.start = buffer_.released}, Tone::Neutral));
    } else if (isAllocation(buffer_)) {
      if (!buffer_.adopted)
        section.text = page_.overview.lifetimeText(buffer_).section('\n', 1) + '.';
    } else if (last) {
      section.text = (page_.overview.summary.finished ? "Never released: the program ended with "
                                                      : "Not released yet: the program holds ") +
                     toQt(counted(last->value, "reference")) + '.';
    }
    if (buffer_.destroyed != kOpenEnd && !isAllocation(buffer_))
      section.stops.push_back(
          stopOf("Freed by the driver", {.start = buffer_.destroyed}, Tone::Driver));
    page_.add(std::move(section));
  }

  void addFamily() {
    if (const BufferInfo* parent = page_.overview.buffer(buffer_.parent))
      page_.add({.caption = "Part of", .stops = {page_.bufferLink(*parent)}});
    std::vector<const BufferInfo*> children;
    for (const BufferInfo& each : page_.overview.buffers)
      if (each.parent == buffer_.id) children.push_back(&each);
    page_.addPaged({"Created from it"}, children.size(),
                   [&](std::size_t i) { return page_.bufferLink(*children[i]); });
  }

  void addKernels() {
    const auto known = page_.overview.kernelsOfBuffer.find(buffer_.id);
    if (known == page_.overview.kernelsOfBuffer.end()) return;
    struct Launches {
      Span first;
      std::uint64_t count = 0;
      SpanKind worst{};
      CallId last{};
    };
    std::map<LabelId, Launches> byLabel;
    std::size_t read = 0;
    page_.session.forEachSpanWhile(
        track(TrackKind::BufferUses), 0, TimeRange::kLatest, [&](const Span& use) {
          if (use.kind >= SpanKind::KernelRead && use.kind <= SpanKind::KernelWrite) {
            Launches& launches = byLabel.try_emplace(use.label, Launches{use}).first->second;
            // One launch may have the buffer as several arguments.
            if (std::exchange(launches.last, use.call) != use.call) ++launches.count;
            launches.worst = std::max(launches.worst, use.kind);
          }
          return ++read < kMostSummarised;
        });
    std::map<QString, Launches> byName;
    for (const auto& [id, launches] : byLabel) byName[page_.label(id)] = launches;

    const QStringList& names = known->second;
    page_.addPaged({"Kernels that use it"}, names.size(), [&](std::size_t i) -> Stop {
      const QString& name = names[static_cast<qsizetype>(i)];
      const auto found = byName.find(name);
      if (found == byName.end()) return {.text = name, .tone = Tone::Kernel};
      const Launches& launches = found->second;
      Stop stop = page_.spanLink(
          name, {.span = launches.first, .buffer = buffer_.id, .track = TrackKind::BufferUses});
      stop.note = dotted(
          {launches.worst == SpanKind::KernelRead    ? "reads"
           : launches.worst == SpanKind::KernelWrite ? "writes"
                                                     : "may write",
           (read < kMostSummarised ? "" : "at least ") + toQt(counted(launches.count, "time"))});
      return stop;
    });
  }

  void addPointers() {
    if (buffer_.maps == 0) return;
    QString text = "Mapped " + toQt(counted(buffer_.maps, "time"));
    if (buffer_.maps > 1)
      text += buffer_.mapPointerStable ? ", always at one address" : ", at changing addresses";
    addSpans({"Mapped pointers", text + '.'}, TrackKind::MapPointers, 0,
             countSpans(page_.session, track(TrackKind::MapPointers)), [this](const Span& level) {
               return stopOf("0x" + QString::number(static_cast<quint64>(level.value), 16), level,
                             Tone::Map);
             });
  }

  QString verbOf(const Span& level) {
    const QString call = page_.label(level.label);
    return call.startsWith("clRetain")    ? "Retained"
           : call.startsWith("clRelease") ? "Released"
                                          : "Created";
  }

  void addReferenceSites() {
    const std::uint64_t total = countSpans(page_.session, track(TrackKind::BufferReferences));
    if (total <= Section::kPage) return;
    std::vector<Span> sites;
    std::map<std::pair<StackId, LabelId>, std::size_t> indexes;
    std::size_t read = 0;
    page_.session.forEachSpanWhile(
        track(TrackKind::BufferReferences), 0, TimeRange::kLatest, [&](const Span& level) {
          const auto [site, isNew] = indexes.try_emplace({level.stack, level.label}, sites.size());
          if (isNew)
            sites.push_back(level);
          else
            ++sites[site->second].count;
          return ++read < kMostSummarised;
        });
    page_.addPaged({"References by call site",
                    read < total ? "Of the first " + toQt(countText(read)) + '.' : ""},
                   sites.size(), [&](std::size_t i) {
                     Stop stop = stopOf(verbOf(sites[i]), sites[i], Tone::Neutral);
                     stop.note = toQt(counted(sites[i].count, "time"));
                     return stop;
                   });
  }

  void addReferences() {
    addSpans(
        {"Every retain and release"}, TrackKind::BufferReferences, 0,
        countSpans(page_.session, track(TrackKind::BufferReferences)), [this](const Span& level) {
          return stopOf(verbOf(level) + " → " + QString::number(level.value), level, Tone::Neutral);
        });
  }

  void addDriverCount() {
    const std::optional<Span> last = lastLevel(TrackKind::DriverReferences);
    if (!last) return;
    page_.add({.caption = "The driver's own count",
               .text = "As last read. It includes what commands and events hold.",
               .stops = {stopOf(toQt(counted(last->value, "reference")), *last, Tone::Driver)}});
  }

  void addHoldingEvents() {
    if (!page_.overview.withEvents.contains(buffer_.id)) return;
    std::size_t total = 0;
    for (const Span& held : page_.session.spans(track(TrackKind::BufferEvents), TimeRange::kLatest,
                                                TimeRange::kLatest, 1))
      total += held.count;
    const QString text =
        total == 0 ? "None: the program has released the events of its commands."
                   : "The program has not released " + toQt(counted(total, "event")) +
                         " of commands that used it. A driver may keep it alive for those.";
    addSpans({"Events that still hold it", text}, TrackKind::BufferEvents, TimeRange::kLatest,
             total, [this](const Span& held) {
               Stop stop = page_.spanLink(
                   page_.label(held.label),
                   {.span = held, .buffer = buffer_.id, .track = TrackKind::BufferEvents});
               stop.note = momentText(held.start);
               return stop;
             });
  }

  DetailsBuilder& page_;
  const BufferInfo& buffer_;
};

}  // namespace

void describeBuffer(DetailsBuilder& page, const BufferInfo& buffer) {
  BufferPage(page, buffer).describe();
}

}  // namespace bufscope
