#include "model/track/trace_queue.h"

#include <algorithm>

#include "capture/wire/encoding.h"
#include "model/track/allocation_events.h"

namespace bufscope {
namespace {

/// Libraries build many kernels of one name.
std::string sizesKeyOf(const TracedLaunch& launch) {
  std::string key = encode(wire::KeptLaunch{launch.kept.kernel, launch.kept.sizes});
  if (const auto& facts = launch.command->kernel->facts)
    appendNumber(key, std::hash<std::string>()(encode(*facts)));
  for (const wire::KeptMemory& memory : launch.kept.memories) appendNumber(key, memory.size);
  return key;
}

}  // namespace

void TraceQueue::onProcessEnd(const Process& process) {
  for (const auto& [key, launch] : untraced_)
    launch->isCutOff |= launch->command->call.process == process.info.id;
  if (process.endedOrderly) push({.kind = TraceStep::Kind::Exit, .process = process.info.id});
}

void TraceQueue::onCreate(Object& object) {
  if (object.type == ObjectType::Memory)
    push({TraceStep::Kind::Created, static_cast<Memory&>(object).shared()});
}

void TraceQueue::onChange(Memory& memory) {
  if (memory.info.destroyed != kOpenEnd) push({TraceStep::Kind::Gone, memory.shared()});
}

void TraceQueue::onObservation(const Observation& seen) {
  if (seen.fact.kind == wire::FactKind::HostAccess)
    push({TraceStep::Kind::Touched, seen.memory->root().shared()});
}

void TraceQueue::onUndeclaredUse(const UndeclaredUse& use) {
  push({TraceStep::Kind::Touched, use.memory});
}

void TraceQueue::onSnapshot(const Process& process, const wire::Record& record,
                            const CommandPtr& command) {
  using wire::Field;
  if (record.kind != wire::Kind::Snapshot || (record.get(Field::Flags) & wire::kSimulated) == 0)
    return;
  if (!record.has(Field::Id))
    return coverage_.addNotKept(static_cast<wire::NotKept>(record.get(Field::Type)));
  auto kept = wire::decodeKeptLaunch(record.text);
  const TracedLaunch::Key key(record.process, record.get(Field::Id));
  if (!kept || !command || !command->kernel || command->awaitsTrace || untraced_.contains(key))
    return;
  auto launch = std::make_shared<TracedLaunch>(TracedLaunch{key, command, std::move(*kept)});
  for (const wire::KeptMemory& each : launch->kept.memories) {
    Memory* memory = process.objects.find<Memory>(each.handle);
    if (memory == nullptr) return coverage_.addNotKept(wire::NotKept::Unreadable);
    launch->memories.push_back(memory->shared());
  }
  command->awaitsTrace = true;
  untraced_[key] = unadmitted_[command->call.call] = launch;
}

void TraceQueue::onEnqueue(const CommandPtr& command) {
  if (!command->kernel || !command->refused) return;
  if (const auto entry = unadmitted_.extract(command->call.call))
    untraced_.erase(entry.mapped()->key);
}

void TraceQueue::onAdmit(const CommandPtr& command) {
  if (command->kernel) coverage_.addLaunch(command->kernel->name);
  const auto entry = unadmitted_.extract(command->call.call);
  const LaunchPtr launch = entry ? entry.mapped() : nullptr;
  if (launch) launch->isRepeat = !shapes_.emplace(command->call.stack, sizesKeyOf(*launch)).second;
  if (launch || !command->uses.empty() || command->reachesAll.any())
    push({.kind = TraceStep::Kind::Command, .command = command, .launch = launch});
}

void TraceQueue::takeFirst() {
  const TraceStep step = std::move(steps_.front());
  steps_.pop_front();
  if (step.launch && !step.launch->hasTrace) overtaken_.push_back(step.launch);
  unwritten_.take(step);
  observers_.notify<&Observer::onTraceStep>(step);
}

void TraceQueue::push(TraceStep step) {
  steps_.push_back(std::move(step));
  drain();
}

void TraceQueue::drain() {
  constexpr std::size_t kMostSteps = 1 << 17;
  while (!steps_.empty() &&
         (!steps_.front().launch || steps_.front().launch->hasTrace || steps_.size() > kMostSteps))
    takeFirst();
}

std::vector<std::shared_ptr<const TracedLaunch>> TraceQueue::due() const {
  std::vector<std::shared_ptr<const TracedLaunch>> launches(overtaken_.begin(), overtaken_.end());
  if (!steps_.empty()) launches.push_back(steps_.front().launch);
  return launches;
}

std::vector<UndefinedBytes> TraceQueue::undefinedIn(const TracedLaunch& launch) const {
  const bool isNext = !steps_.empty() && steps_.front().launch.get() == &launch;
  return isNext ? unwritten_.inputsOf(launch) : std::vector<UndefinedBytes>();
}

void TraceQueue::settle(TracedLaunch& launch, LaunchTrace trace) {
  const bool fits = trace.memories.size() == launch.memories.size();
  if (!fits && (!trace.memories.empty() || trace.isWhole()))
    trace = {.gap = "its trace is damaged"};
  launch.trace = std::move(trace);
  launch.hasTrace = true;
  launch.command->awaitsTrace = false;
  for (Use& use : launch.command->uses) {
    const auto memory = std::ranges::find(launch.memories, use.memory);
    use.isProvenUnread = launch.isExactFor(*use.memory) &&
                         launch.trace.memories[memory - launch.memories.begin()].read.isEmpty();
  }
  coverage_.add(launch);
  observers_.notify<&Observer::onTrace>(launch);
}

void TraceQueue::addTrace(const wire::Record& record) {
  const auto entry = untraced_.extract(
      {static_cast<std::uint32_t>(record.get(wire::Field::Parent)), record.get(wire::Field::Id)});
  if (!entry) return;
  std::erase(overtaken_, entry.mapped());
  settle(*entry.mapped(),
         decodeLaunchTrace(record.text).value_or(LaunchTrace{"its trace is damaged"}));
  drain();
}

void TraceQueue::close() {
  for (const auto& [key, launch] : std::exchange(untraced_, {}))
    settle(*launch, {.gap = "the capture ends before it was simulated"});
  overtaken_.clear();
  drain();
}

}  // namespace bufscope
