#include "model/session/analysis.h"

#include "capture/wire/frame_codec.h"
#include "model/data/error.h"
#include "model/stream/frames.h"
#include "model/stream/without_chunks.h"

namespace bufscope {

Analysis::Analysis(const std::filesystem::path& file, std::optional<SymbolArchive> archive,
                   const SymbolOptions& symbols, Keeping keeping)
    : writer_(file, keeping),
      stacks_(writer_.symbols(), std::move(archive), symbols),
      findings_(stacks_,
                [this](const Finding& finding, const Occurrence& occurrence) {
                  writer_.timeline().mark(finding, occurrence);
                }),
      tracker_(stacks_),
      copies_(
          tracker_.devices(),
          [this](TrackId track, const Span& span, std::string_view label) {
            writer_.timeline().add(track, span, label);
          },
          [this](Memory& memory) { writer_.onChange(memory); }) {
  if (!symbols.keepsSource) writer_.symbols().omitSource();
  Observers& observers = tracker_.observers();
  observers.subscribe(writer_, Observers::Role::Recorder);
  observers.subscribe(writer_.timeline(), Observers::Role::Recorder);
  if (!keeping.isForReport) observers.subscribe(writer_.links(), Observers::Role::Recorder);
  observers.subscribe(writer_.kernels(), Observers::Role::Recorder);
  observers.subscribe(snapshots_, Observers::Role::Recorder);
  observers.subscribe(traces_, Observers::Role::Recorder);
  observers.subscribe(memory_, Observers::Role::Recorder);
  observers.subscribe(copies_, Observers::Role::Recorder);
  observers.subscribe(writer_.times(), Observers::Role::Recorder);
  observers.subscribe(writer_.times().sweep(), Observers::Role::Recorder);
  for (const RuleKind& kind : allRules()) rules_.push_back(kind.make(kind, findings_, observers));
}

void Analysis::feed(const wire::Record& record) {
  constexpr std::size_t kLastOutput = 1 << 14;
  if (stopped_) return;
  limits_.admit(record);
  // Reading a clock costs as much as a plain record does.
  constexpr std::size_t kBetweenLooks = 64;
  if ((sinceLook_ += 1 + record.fields.size() + record.text.size()) >= kBetweenLooks) {
    sinceLook_ = 0;
    if ((stopped_ = isToStop_ && isToStop_())) return;
    if (work_) work_->check(stacks_.lookUpTime());
  }
  lastTime_ = record.time;
  if (simulation_ && tracker_.traces() != nullptr) simulation_->inputs().add(record);
  if (isTransient(record)) return;
  if (record.kind == wire::Kind::Chunk) return writer_.chunks().add(record.text);
  started_ |= record.kind == wire::Kind::ProcessStart || record.kind == wire::Kind::RunEnd;
  if (record.kind == wire::Kind::Output) {
    if (onOutput_) onOutput_(record.get(wire::Field::Index) == 2 ? 2 : 1, record.text);
    lastOutput_ += record.text;
    lastOutput_.erase(0, lastOutput_.size() - std::min(lastOutput_.size(), kLastOutput));
  }
  if (record.kind == wire::Kind::Loss) {
    findings_.reconsider({tracker_.now()});
    findings_.dropPostponed();
  }
  tracker_.feed(record);
}

/// False if it is damaged.
bool Analysis::store(std::string_view frame) {
  bool hasChunks = false;
  const bool isWhole = wire::decodeFrame(frame, [&](const wire::Record& record) {
    hasChunks |= record.kind == wire::Kind::Chunk || isTransient(record);
    feed(record);
  });
  if (!isWhole && !stopped_) damage_ = damageOf(frame);
  if (hasChunks && isWhole)
    writer_.addFrame(withoutChunks(frame, stopped_));
  else
    writer_.addFrame(frame);
  return isWhole;
}

void Analysis::simulate(bool isLast) {
  const TraceQueue* queue = tracker_.traces();
  if (!simulation_ || queue == nullptr) return;
  const auto isReady = [&](const auto& launch) {
    return isLast || launch->isCutOff || simulation_->inputs().areIn(*launch);
  };
  while (!stopped_ && damage_.empty()) {
    const auto due = queue->due();
    const auto next = std::ranges::find_if(due, isReady);
    if (next == due.end()) return;
    const TracedLaunch& launch = **next;
    const std::string trace = simulation_->trace(launch, queue->undefinedIn(launch));
    // It joins the stream, so that a later analysis needs neither inputs nor simulator.
    const std::array fields{wire::Field::Parent, wire::Field::Id};
    const std::array<std::uint64_t, 2> values{launch.key.first, launch.key.second};
    wire::FrameEncoder encoder;
    encoder.add({.kind = wire::Kind::Trace,
                 .time = lastTime_,
                 .fields = fields,
                 .values = values,
                 .text = trace});
    store(wire::FramePacker().pack(encoder.take()));
    if (afterTrace_) afterTrace_();
  }
}

void Analysis::finishSimulation() {
  simulate(true);
  simulation_.reset();
}

bool Analysis::add(std::string_view frame) {
  if (!stopped_) limits_.admitFrame(frame);
  if (work_) work_->addBytes(frame.size());
  if (stopped_ && tracker_.traces() == nullptr)
    writer_.addFrame(frame);
  else if (store(frame))
    simulate(false);
  if (stopped_) return true;
  copies_.reconsider(false);
  findings_.reconsider({tracker_.now()});
  writer_.trimmer().notePlace(tracker_.now(), writer_.timeline().lastCall());
  return damage_.empty();
}

Summary Analysis::summarise() {
  Summary summary = tracker_.summary();
  findings_.unjudged().appendTo(summary.unjudged);
  snapshots_.appendRemarks(summary.remarks);
  return summary;
}

bool Analysis::publish(std::chrono::milliseconds period) {
  using Steady = std::chrono::steady_clock;
  const Steady::time_point start = Steady::now();
  if (start < nextCommit_ && !writer_.trimmer().isDue()) return false;
  const Summary summary = summarise();
  memory_.flush();
  snapshots_.flush();
  const bool hasNews = writer_.commit(summary, tracker_, findings_);
  published_ = summary.calls > 0;
  nextCommit_ = start + std::max<Steady::duration>(period, 5 * (Steady::now() - start));
  return hasNews && !summary.hasEnded();
}

Summary Analysis::finish() {
  if (!tracker_.failure().empty()) throw Error(tracker_.failure());
  tracker_.finish(stopped_);
  if (TraceQueue* queue = tracker_.traces()) {
    tracker_.observers().muteRules(false);
    queue->close();
  }
  copies_.reconsider(true);
  findings_.reconsider({tracker_.now(), true});
  Summary summary = summarise();
  if (summary.calls == 0)
    throw Error(!damage_.empty() ? "the capture is damaged before its first OpenCL call: " + damage_
                                 : "the capture ends before the program's first OpenCL call");
  summary.remarks.insert(summary.remarks.end(), remarks_.begin(), remarks_.end());
  if (!damage_.empty()) {
    summary.complete = false;
    summary.remarks.push_back(
        "The capture is damaged, and is shown as far as it is good: " + damage_ + ".");
    addUnjudged(summary.unjudged, {"damage", summary.remarks.back(), 1, true});
  }
  memory_.flush();
  snapshots_.flush();
  writer_.commit(summary, tracker_, findings_);
  return summary;
}

}  // namespace bufscope
