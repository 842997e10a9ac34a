#include "model/track/tracker.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/wording.h"

namespace bufscope {
namespace {

using wire::Field;
using wire::Kind;

/// 104 days, which leaves room to add up a thousand stretches of that length.
constexpr std::uint64_t kLatestTime = std::uint64_t{1} << 53;
constexpr std::size_t kMaxNesting = 256;
constexpr std::size_t kMaxRemarks = 20;

}  // namespace

Tracker::Running::Running(std::shared_ptr<Process> started, Tracker& tracker)
    : process(std::move(started)),
      objects(*process, tracker.observers_, tracker.stacks_, tracker.counters_),
      commands(*process, objects, tracker.observers_),
      allocations(*process, objects, commands, tracker.observers_),
      openMp(*process, objects, allocations, tracker.observers_),
      devices(*process, tracker.observers_, tracker.momentCount_),
      facts(*process, tracker.observers_, devices) {}

Tracker::~Tracker() {
  // After a failure the observers may be gone, but commands and queues still hold one another.
  observers_ = {};
  for (auto& [number, running] : running_) running.commands.close();
}

Time Tracker::timeOf(std::uint64_t clock) const {
  return static_cast<Time>(std::min(clock - std::min(clock, origin_.value_or(0)), kLatestTime));
}

void Tracker::feed(const wire::Record& record) {
  if (!origin_) origin_ = record.time;
  const Time time = timeOf(record.time);
  summary_.duration = std::max(summary_.duration, time);
  if (time >= nextTick_) tick();
  const auto found = running_.find(record.process);
  if (found == running_.end()) return feedRun(record);

  Running& running = found->second;
  observers_.muteRules(running.process->recordsMissing);
  // A fact takes no place in the order of calls.
  const bool endsLastCall =
      record.kind == Kind::Fact || record.kind == Kind::CacheRequest ||
      record.kind == Kind::Snapshot || record.kind == Kind::Contents ||
      (record.kind == Kind::CallEnd && running.lastBegun == &threadOf(running, record));
  running.commands.advance(time, endsLastCall);
  if (record.kind != Kind::ProcessEnd) return feedProcess(running, record, time);

  running.process->exited = (record.get(Field::Flags) & wire::kExited) != 0;
  endProcess(running, true);
  if (running.process->hasForked) endedParents_[record.process] = running.process;
  running_.erase(found);
}

Moment Tracker::moment() const { return {CallId{momentCount_}, summary_.duration}; }

void Tracker::tick() {
  constexpr Time kPeriod = 200'000'000;
  nextTick_ = summary_.duration + kPeriod;
  for (const auto& [number, running] : running_) {
    observers_.muteRules(running.process->recordsMissing);
    observers_.notify<&Observer::onTick>(*running.process, moment());
  }
}

void Tracker::interrupt(Process& process) {
  if (std::exchange(process.wasInterrupted, true)) return;
  observers_.muteRules(process.recordsMissing);
  observers_.notify<&Observer::onInterrupt>(process, moment());
}

void Tracker::feedRun(const wire::Record& record) {
  if (record.kind == Kind::RunStart) {
    const auto parts = record.textParts(2);
    const std::uint64_t level =
        std::min<std::uint64_t>(record.get(Field::Type), wire::kCheckLevelNames.size() - 1);
    summary_.check = wire::kCheckLevelNames[level];
    summary_.emulated = record.get(Field::Value) != 0;
    summary_.keepsOutput = (record.get(Field::Flags) & wire::kKeepsOutput) != 0;
    checks_ = {static_cast<wire::CheckLevel>(level), summary_.emulated};
    checks_.snapshots = summary_.snapshots = static_cast<std::uint32_t>(record.get(Field::Count));
    if (checks_.level == wire::CheckLevel::Kernels && !traces_)
      observers_.subscribe(traces_.emplace(observers_), Observers::Role::Rule);
    summary_.host = parts[0];
    summary_.directory = parts[1];
    summary_.argv.assign(parts.begin() + 2, parts.end());
  } else if (record.kind == Kind::RunEnd) {
    summary_.timeRanOut = (record.get(Field::Flags) & wire::kTimeRanOut) != 0;
    if (summary_.timeRanOut) remark("The program was stopped because --duration had passed.");
    summary_.detached = (record.get(Field::Flags) & wire::kDetached) != 0;
    if (summary_.detached)
      remark("The capture was ended on purpose while the program ran on.");
    else if (record.has(Field::Signal))
      summary_.signal = static_cast<int>(record.get(Field::Signal));
    else
      summary_.exitCode = static_cast<int>(record.get(Field::ExitCode));
  } else if (record.kind == Kind::Interrupt) {
    for (const auto& [number, running] : running_) interrupt(*running.process);
  } else if (record.kind == Kind::KernelFacts) {
    kernels_.addFacts(record);
  } else if (record.kind == Kind::Trace && traces_) {
    observers_.muteRules(false);
    traces_->addTrace(record);
  } else if (record.kind == Kind::Probe) {
    devices_.addProbeResult(record);
  } else if (record.kind == Kind::Output) {
    observers_.notify<&Observer::onOutput>(timeOf(record.time),
                                           record.get(Field::Index) == 2 ? 2 : 1, record.text);
  } else if (record.kind == Kind::Remark) {
    remark(std::string(record.text));
  } else if (record.kind == Kind::Unseen) {
    addUnseen(record);
  } else if (record.kind == Kind::Failure) {
    failure_ = record.text;
  } else if (record.kind == Kind::ProcessStart && record.process != 0) {
    startProcess(record);
  }
}

void Tracker::feedProcess(Running& running, const wire::Record& record, Time time) {
  Process& process = *running.process;
  switch (record.kind) {
    case Kind::CallBegin:
    case Kind::CallbackBegin:
      beginCall(running, record, time);
      break;
    case Kind::CallEnd:
    case Kind::CallbackEnd:
      endCall(running, record, time);
      break;
    case Kind::Timing:
      running.commands.addTimes(record);
      break;
    case Kind::Thread:
      introduceThread(process, record);
      break;
    case Kind::Module: {
      const auto parts = record.textParts(2);
      process.modules[record.get(Field::Module)] = stacks_.module(parts[0], parts[1]);
      break;
    }
    case Kind::Stack:
      addStack(process, record);
      break;
    case Kind::ScriptLine:
      process.scriptLines[record.get(Field::Id)] = stacks_.scriptLine(readScriptLine(record));
      break;
    case Kind::ScriptRemark:
      remark(std::string(record.text));
      break;
    case Kind::Device:
      devices_.add(process, record);
      break;
    case Kind::Kernel:
      if (Kernel* kernel = process.objects.find<Kernel>(record.get(Field::Kernel))) {
        kernel->signature = kernels_.signatureOf(record);
        kernel->settings = nullptr;
      }
      break;
    case Kind::Destroyed:
      running.objects.destroyed(record, time);
      break;
    case Kind::Name:
      running.objects.name(record);
      break;
    case Kind::FrameMark:
      observers_.notify<&Observer::onFrameMark>(time);
      break;
    case Kind::Fact:
      addFact(running, record, time);
      break;
    case Kind::Snapshot:
    case Kind::Contents: {
      const auto thread = process.threads.find(record.thread);
      const bool isInCall = thread != process.threads.end() && thread->second.depth > 0;
      observers_.notify<&Observer::onSnapshot>(
          process, record,
          isInCall ? thread->second.calls[thread->second.depth - 1].command : nullptr);
      break;
    }
    case Kind::CacheRequest:
    case Kind::FrameQueued:
    case Kind::FrameReturned:
      running.devices.add(record, {std::min(timeOf(record.get(Field::Since)), time), time});
      break;
    case Kind::Remark:
      omit({"unguarded memory", std::string(record.text)});
      break;
    case Kind::Fork:
      process.hasForked = true;
      process.forkedBeforeFirstCall |= process.firstCall.call == CallId{};
      break;
    case Kind::OrderlyExit:
      process.ranExitHandlers = true;
      break;
    case Kind::Loss:
      addLoss(running, record, time);
      break;
    case Kind::Unseen:
      process.recordsMissing = cutShort_ = true;
      omit({"unrecorded calls",
            fmt::format("{} That process was not checked after that.", record.text), 1, true});
      break;
    default:
      break;
  }
  process.lastRecord = time;
}

void Tracker::startProcess(const wire::Record& record) {
  auto process = std::make_shared<Process>();
  process->info = {ProcessId{++processCount_}, static_cast<std::int64_t>(record.get(Field::Id)),
                   std::string(record.text)};
  process->checks = checks_;
  process->unjudged = &unjudged_;
  const auto parent = static_cast<std::uint32_t>(record.get(Field::Parent));
  if (const auto alive = running_.find(parent); alive != running_.end())
    process->forkedFrom = alive->second.process;
  else if (const auto ended = endedParents_.find(parent); ended != endedParents_.end())
    process->forkedFrom = ended->second;
  if (process->forkedFrom) process->devices = process->forkedFrom->devices;
  observers_.muteRules(false);
  observers_.notify<&Observer::onProcess>(*process);
  running_.try_emplace(record.process, std::move(process), *this);
}

void Tracker::addUnseen(const wire::Record& record) {
  const bool isSure = (record.get(Field::Flags) & wire::kMayBeNone) == 0;
  cutShort_ |= isSure;
  omit({"a process that was not followed", std::string(record.text), 1, isSure});
}

void Tracker::addLoss(Running& running, const wire::Record& record, Time time) {
  Process& process = *running.process;
  process.recordsMissing = true;
  observers_.muteRules(true);
  summary_.lostRecords += record.get(Field::Count);
  omit(describe(Omission::LostRecords));
  const auto since = record.find(Field::Since);
  observers_.notify<&Observer::onLoss>(
      Interval{std::min(since ? timeOf(*since) : process.lastRecord, time), time},
      record.get(Field::Count));
  if (!since) return;
  // A whole stretch is missing: calls have ended in it, and handles have been used again.
  abandonCalls(running);
  for (auto& [number, thread] : process.threads) thread.depth = 0;
  process.objects.forgetReleasedBefore(CallId{++momentCount_});
}

std::vector<Call*> Tracker::abandonCalls(Running& running) {
  std::vector<Call*> unfinished;
  for (auto& [number, thread] : running.process->threads)
    for (std::size_t level = 0; level < thread.depth; ++level)
      unfinished.push_back(&thread.calls[level]);
  std::ranges::sort(unfinished, {}, &Call::call);
  for (Call* call : unfinished) {
    if (!call->isCallback) running.commands.abandon(*call);
    call->command = nullptr;
  }
  return unfinished;
}

void Tracker::endProcess(Running& running, bool seenToEnd) {
  Process& process = *running.process;
  if (!process.exited && !process.ranExitHandlers) interrupt(process);
  const std::vector<Call*> unfinished = abandonCalls(running);
  for (const Call* call : unfinished) abandoned_.push_back(*call);
  process.ended = summary_.duration;
  process.endedInCall = !unfinished.empty();
  process.endedOrderly = seenToEnd && process.ranExitHandlers && unfinished.empty();
  if (!process.endedOrderly && !process.threads.empty()) unjudged_.add(Omission::NoOrderlyExit);
  running.facts.releaseHeld();
  running.devices.close();
  observers_.notify<&Observer::onProcessEnd>(process);
  running.commands.close();
  running.facts.close();
  process.threads.clear();
}

void Tracker::introduceThread(Process& process, const wire::Record& record) {
  ThreadInfo info{.tid = static_cast<std::int64_t>(record.get(Field::Id)),
                  .name = std::string(record.text)};
  if (const auto known = process.threads.find(record.thread); known != process.threads.end())
    announceThread(process, known->second, std::move(info));
  else
    process.introduced[record.thread] = std::move(info);
}

void Tracker::announceThread(const Process& process, const Thread& thread, ThreadInfo info) {
  info.id = thread.id;
  info.process = process.info.id;
  // A thread that has not named itself has the program's name.
  const bool ownName = !baseName(process.info.executable).starts_with(info.name);
  info.name = info.tid != process.info.pid
                  ? fmt::format("{} {}", ownName ? info.name : "Thread", info.tid)
              : process.forkedFrom ? fmt::format("Forked child {}", info.tid)
                                   : "Main thread";
  observers_.notify<&Observer::onThread>(info);
}

Thread& Tracker::switchThread(Running& running, const wire::Record& record) {
  Process& process = *running.process;
  const auto [entry, isNew] = process.threads.try_emplace(record.thread);
  Thread& thread = entry->second;
  if (isNew) {
    thread.id = ThreadId{++threadCount_};
    const auto introduced = process.introduced.extract(record.thread);
    announceThread(process, thread, introduced ? introduced.mapped() : ThreadInfo());
  }
  running.lastThreadNumber = record.thread;
  return *(running.lastThread = &thread);
}

void Tracker::beginCall(Running& running, const wire::Record& record, Time time) {
  Process& process = *running.process;
  Thread& thread = threadOf(running, record);
  if (thread.depth == kMaxNesting) {
    process.recordsMissing = cutShort_ = true;
    return unjudged_.add(Omission::DeepNesting);
  }
  if (thread.depth == thread.calls.size()) thread.calls.emplace_back();
  Call& call = thread.calls[thread.depth++];
  const auto stack = process.stacks.find(record.stack);
  static_cast<Moment&>(call) = {CallId{++momentCount_},
                                time,
                                thread.id,
                                stack != process.stacks.end() ? stack->second : StackId{},
                                static_cast<wire::Api>(record.code),
                                process.info.id};
  call.isCallback = record.kind == Kind::CallbackBegin;
  call.blocks = call.wokeThread = false;
  const Call* outer = thread.depth > 1 ? &thread.calls[thread.depth - 2] : nullptr;
  call.isInCallback = outer != nullptr && outer->isCallback && outer->subject;
  call.end = kOpenEnd;
  call.status = 0;
  call.subject = nullptr;
  call.fields.clear();
  call.values.clear();
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    call.fields.push_back(record.fields[i]);
    call.values.push_back(record.values[i]);
  }
  if (!call.text.empty() || !record.text.empty()) call.text = record.text;
  if (call.isCallback) return running.commands.beginCallback(call);

  ++summary_.calls;
  if (record.has(Field::Unreadable)) unjudged_.add(Omission::UnreadableList);
  if (!process.recordsMissing) stacks_.noteCall(call.stack, call.api);
  running.lastBegun = &thread;
  if (process.firstCall.call == CallId{} && call.action() != wire::Action::Offload)
    process.firstCall = call;
  observers_.notify<&Observer::onCallBegin>(process, call);
  running.objects.begin(call);
  running.commands.begin(call);
  call.action() == wire::Action::Offload ? running.openMp.begin(call)
                                         : running.allocations.begin(call);
  if (call.command) running.facts.follow(call.command);
}

void Tracker::endCall(Running& running, const wire::Record& record, Time time) {
  Thread& thread = threadOf(running, record);
  if (thread.depth == 0) return;
  Call& call = thread.calls[thread.depth - 1];
  if (call.isCallback != (record.kind == Kind::CallbackEnd)) return;
  call.end = std::max(time, call.time);
  call.status = record.status();
  if (call.isCallback) {
    call.wokeThread = (record.get(Field::Flags) & wire::kWokeThread) != 0;
    CommandTracker::endCallback(call);
  } else if (call.action() == wire::Action::Offload) {
    running.openMp.end(call, record, thread.depth > 1 ? &thread.calls[thread.depth - 2] : nullptr);
    if (running.openMp.missedHsa())
      omit({"access to managed memory",
            "HSA did not load bufscope's tool library, so which devices may touch managed memory "
            "is not known."});
  } else {
    running.facts.end(call);
    running.objects.end(call, record);
    running.commands.end(call, record);
    running.allocations.end(call, record);
    running.devices.end(call, record);
  }
  observers_.notify<&Observer::onCallEnd>(call);
  call.command = nullptr;
  --thread.depth;
}

void Tracker::addStack(Process& process, const wire::Record& record) {
  constexpr std::size_t kMaxFrames = 256;
  std::vector<StackCatalog::RawFrame> frames;
  for (std::size_t i = 1; i < record.fields.size() && frames.size() < kMaxFrames; ++i) {
    if (record.fields[i] != Field::Address) continue;
    const auto module = process.modules.find(record.values[i - 1]);
    // The wrappers in the small libraries beside the agent are no part of the program.
    if (module != process.modules.end() &&
        baseName(module->second->path).starts_with("libbufscope-"))
      continue;
    frames.emplace_back(module != process.modules.end() ? module->second : stacks_.module("", ""),
                        record.values[i]);
  }
  std::vector<StackCatalog::RawFrame> script;
  record.forEach(Field::Index, [&](std::uint64_t id) {
    const auto line = process.scriptLines.find(id);
    if (line != process.scriptLines.end() && frames.size() + script.size() < kMaxFrames)
      script.push_back(line->second);
  });
  process.stacks[static_cast<std::uint32_t>(record.get(Field::Id))] =
      stacks_.intern(std::move(frames), script);
}

void Tracker::addFact(Running& running, const wire::Record& record, Time time) {
  const wire::Fact fact = wire::readFact(record);
  if (fact.kind == wire::FactKind::Coverage) {
    summary_.handedOverBytes += fact.size;
    const Memory* memory = running.process->objects.find<Memory>(fact.memory);
    const bool isDoubted =
        fact.has(wire::kIfCoherent) && (memory == nullptr || wasDeviceAhead(*memory, time));
    (isDoubted ? doubtedBytes_[memory != nullptr ? memory->root().device : nullptr]
               : summary_.comparedBytes) += std::min(fact.bytes, fact.size);
    if (fact.bytes < fact.size)
      unjudged_.addOnce(fact.has(wire::kWhole) ? Omission::BusyContents
                                               : Omission::SampledContents);
    return;
  }
  if (fact.kind == wire::FactKind::Unjudged)
    return unjudged_.add(static_cast<wire::Limit>(fact.other));

  Observation seen{.fact = fact, .emulated = checks_.emulated};
  seen.when.end = fact.until != 0 ? std::min(timeOf(fact.until), time) : time;
  seen.when.start = fact.since != 0 ? std::min(timeOf(fact.since), seen.when.end) : seen.when.end;
  Process& process = *running.process;
  // The driver's threads tell of copies, and get no lane for that.
  const auto thread = process.threads.find(record.thread);
  const bool hasLane = thread != process.threads.end();
  if (hasLane && thread->second.depth > 0) {
    const Call& call = thread->second.calls[thread->second.depth - 1];
    seen.during = call;
    if (fact.kind == wire::FactKind::PastHostMemory || fact.kind == wire::FactKind::PointerStored)
      seen.command = call.command;
  }
  if (const auto stack = process.stacks.find(static_cast<std::uint32_t>(fact.stack));
      stack != process.stacks.end())
    seen.caught =
        Moment{CallId{++momentCount_}, seen.when.end, hasLane ? thread->second.id : ThreadId{},
               stack->second, wire::Api::Opaque};
  running.facts.add(std::move(seen));
}

void Tracker::remark(std::string text) {
  auto& remarks = summary_.remarks;
  if (remarks.size() < kMaxRemarks && std::ranges::find(remarks, text) == remarks.end())
    remarks.push_back(std::move(text));
}

void Tracker::omit(Unjudged entry) {
  remark(entry.reason);
  unjudged_.add(std::move(entry));
}

void Tracker::finish(bool isStopped) {
  if (isStopped)
    omit(describe(Omission::StoppedAnalysis));
  else if (!summary_.hasEnded())
    omit(describe(Omission::CutCapture));
  else if (!running_.empty() && !summary_.detached)
    omit(describe(Omission::ProcessOutlived));
  cutShort_ |= summary_.analysisStopped = isStopped;
  cutShort_ |= !running_.empty() && !summary_.detached;
  for (auto& [number, running] : running_) {
    observers_.muteRules(running.process->recordsMissing);
    running.commands.advance(summary_.duration, false);
    endProcess(running, false);
  }
  running_.clear();
  summary_.finished = true;
  summary_.complete =
      (summary_.exitCode || summary_.detached) && !cutShort_ && summary_.lostRecords == 0;
}

Summary Tracker::summary() const {
  Summary summary = summary_;
  unjudged_.appendTo(summary.unjudged);
  for (const auto& [device, bytes] : doubtedBytes_) {
    if (device != nullptr && device->showsWritesToHashes())
      summary.comparedBytes += bytes;
    else
      addUnjudged(summary.unjudged, describe(Omission::StaleCaches));
  }
  if (traces_) traces_->coverage().appendTo(summary);
  devices_.appendRemarks(summary.remarks);
  return summary;
}

std::vector<const Call*> Tracker::unfinishedCalls() const {
  std::vector<const Call*> calls;
  calls.reserve(abandoned_.size());
  for (const Call& call : abandoned_) calls.push_back(&call);
  for (const auto& [processNumber, running] : running_)
    for (const auto& [threadNumber, thread] : running.process->threads)
      for (std::size_t level = 0; level < thread.depth; ++level)
        calls.push_back(&thread.calls[level]);
  return calls;
}

}  // namespace bufscope
