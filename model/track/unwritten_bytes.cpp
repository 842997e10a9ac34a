#include "model/track/unwritten_bytes.h"

#include <algorithm>

namespace bufscope {
namespace {

using SetKind = UndefinedBytes::Kind;
using Fate = UnwrittenRead::Fate;

/// Gaps between rows or members: they repeat, and are shorter than the data beside them.
ByteRuns paddingAmong(const ByteRuns& holes, std::uint64_t size) {
  constexpr std::size_t kReach = 8;
  const std::span<const ByteRuns::Run> runs = holes.runs();
  ByteRuns padding;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const ByteRuns::Run& hole = runs[index];
    const std::uint64_t before = hole.begin - (index > 0 ? runs[index - 1].end : 0);
    const std::uint64_t after = (index + 1 < runs.size() ? runs[index + 1].begin : size) - hole.end;
    const auto near = runs.subspan(index - std::min(index, kReach));
    if (hole.size() < std::max(before, after) &&
        std::ranges::count(near.first(std::min(near.size(), 2 * kReach + 1)), hole.size(),
                           &ByteRuns::Run::size) > 1)
      padding.append(hole.begin, hole.end);
  }
  return padding;
}

bool startsUnwritten(const Memory& memory) {
  return !memory.hasParent && !memory.adopted &&
         !memory.hasFlag(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) &&
         memory.info.kind != BufferKind::Pipe && memory.needsMaps();
}

}  // namespace

std::vector<UnwrittenBytes::Set> UnwrittenBytes::setsIn(const Memory& memory,
                                                        const Region& region) const {
  std::vector<Set> found;
  const auto storage = storages_.find(memory.root().info.id);
  if (storage == storages_.end() || memory.root().hasUnseenUsers()) return found;
  for (const Set& set : storage->second.sets)
    if (ByteRuns bytes = set.bytes.packedFrom(region); !bytes.isEmpty())
      found.push_back({set.kind, std::move(bytes), set.origin});
  return found;
}

std::vector<UnwrittenBytes::Input> UnwrittenBytes::gather(const TracedLaunch& launch) const {
  std::vector<Input> inputs;
  for (std::uint32_t memory = 0; memory < launch.memories.size(); ++memory) {
    for (Set& set : setsIn(*launch.memories[memory], launch.placeOf(memory))) {
      if (set.kind == SetKind::Unwritten) {
        ByteRuns padding = paddingAmong(set.bytes, launch.kept.memories[memory].size);
        set.bytes.remove(padding);
        if (!padding.isEmpty()) inputs.push_back({{SetKind::Padding, memory, std::move(padding)}});
      }
      if (!set.bytes.isEmpty())
        inputs.push_back({{set.kind, memory, std::move(set.bytes)}, set.origin});
    }
  }
  if (inputs.size() > kMostUndefinedSets) inputs.resize(kMostUndefinedSets);
  return inputs;
}

std::vector<UndefinedBytes> UnwrittenBytes::inputsOf(const TracedLaunch& launch) const {
  std::vector<UndefinedBytes> sets;
  for (Input& input : gather(launch)) sets.push_back(std::move(input.bytes));
  return sets;
}

void UnwrittenBytes::define(const Memory& memory, const ByteRuns& bytes) {
  constexpr std::size_t kMostRuns = 1 << 22;
  const auto storage = storages_.find(memory.root().info.id);
  if (storage == storages_.end()) return;
  std::vector<Set>& sets = storage->second.sets;
  for (Set& set : sets) set.bytes.remove(bytes);
  std::erase_if(sets, [](const Set& set) {
    return set.bytes.isEmpty() || set.bytes.runs().size() > kMostRuns ||
           (set.origin && set.origin->fate == Fate::ReachesHost);
  });
  if (sets.empty()) storages_.erase(storage);
}

void UnwrittenBytes::add(const Memory& memory, Set set, const Moment& by) {
  constexpr std::size_t kMostSets = 8;
  if (set.bytes.isEmpty()) return;
  const Memory& root = memory.root();
  if (root.hasUnseenUsers() || !root.needsMaps()) return settle(set.origin, Fate::Unknown, by);
  Storage& storage = storages_[root.info.id];
  storage.isAllocation = root.isAllocation();
  const auto same = std::ranges::find_if(storage.sets, [&](const Set& other) {
    return other.kind == set.kind && other.origin == set.origin;
  });
  if (same != storage.sets.end())
    same->bytes.add(set.bytes);
  else if (storage.sets.size() < kMostSets)
    storage.sets.push_back(std::move(set));
  else
    settle(set.origin, Fate::Unknown, by);
}

void UnwrittenBytes::settle(const ReadPtr& read, Fate fate, const Moment& by) {
  if (!read || read->fate >= fate) return;
  read->fate = fate;
  read->sequel = by;
  observers_.notify<&Observer::onUnwrittenRead>(*read);
}

void UnwrittenBytes::handOn(const Memory& memory, const Region& region, Fate fate,
                            const Moment& by) {
  const auto storage = storages_.find(memory.root().info.id);
  if (storage == storages_.end() || memory.root().hasUnseenUsers()) return;
  for (const Set& set : storage->second.sets)
    if (set.origin && set.origin->fate < fate && !set.bytes.packedFrom(region).isEmpty())
      settle(set.origin, fate, by);
}

void UnwrittenBytes::transfer(const Command& command) {
  const auto source = std::ranges::find(command.uses, Access::Read, &Use::access);
  const auto target = std::ranges::find_if(command.uses, &Use::writes);
  if (command.hostAllocation) storages_.erase(command.hostAllocation->info.id);
  if (target == command.uses.end()) {
    if (source != command.uses.end())
      handOn(*source->memory, source->region, Fate::ReachesHost, command.call);
    return;
  }
  std::vector<Set> copied;
  if (source != command.uses.end()) copied = setsIn(*source->memory, source->region);
  if (storages_.contains(target->memory->root().info.id))
    define(*target->memory, ByteRuns(target->region));
  for (Set& set : copied)
    add(*target->memory, {set.kind, set.bytes.spreadOver(target->region), set.origin},
        command.call);
}

void UnwrittenBytes::addResults(const TracedLaunch& launch, const UndefinedUse& use,
                                ReadPtr origin) {
  const Moment& call = launch.command->call;
  if (use.kind != SetKind::Derived)
    origin = std::make_shared<UnwrittenRead>(UnwrittenRead{
        launch.command, launch.memories[use.memory], use.access,
        runsText(use.read, launch.kept.memories[use.memory].size), launch.kept.sizes.dimensions});
  // A branch that is not taken leaves nothing to follow.
  if (use.decidesBranch && use.kind != SetKind::Padding &&
      std::ranges::all_of(use.derived, &ByteRuns::isEmpty))
    settle(origin, Fate::DecidesBranch, call);
  for (std::size_t memory = 0; memory < launch.memories.size(); ++memory) {
    const Region place = launch.placeOf(memory);
    const Memory& result = *launch.memories[memory];
    add(result, {SetKind::Padding, use.copiedPadding[memory].spreadOver(place)}, call);
    if (origin)
      add(result, {SetKind::Derived, use.derived[memory].spreadOver(place), origin}, call);
  }
}

void UnwrittenBytes::run(const Command& command, const TracedLaunch* launch) {
  const bool isTraced = launch != nullptr && !launch->trace.memories.empty();
  const std::vector<Input> inputs = isTraced ? gather(*launch) : std::vector<Input>();
  const auto isExact = [&](const Use& use) { return isTraced && launch->isExactFor(*use.memory); };
  for (const Use& use : command.uses)
    if (use.mayRead() && !isExact(use))
      handOn(*use.memory, use.region, Fate::Unknown, command.call);
  for (const Use& use : command.uses)
    if (use.writes() && !isExact(use)) define(*use.memory, ByteRuns(use.region));
  if (command.reachesAll.any())
    std::erase_if(storages_, [](const auto& entry) { return entry.second.isAllocation; });
  if (!isTraced) return;

  const LaunchTrace& trace = launch->trace;
  for (std::size_t memory = 0; memory < trace.memories.size(); ++memory)
    define(*launch->memories[memory],
           trace.memories[memory].written.spreadOver(launch->placeOf(memory)));
  // On the device, these may take another course.
  if (trace.assumedGroup != 0 || trace.hasLocalRace || !trace.overruns.empty()) return;
  for (const UndefinedUse& use : trace.undefinedUses)
    addResults(*launch, use, use.set < inputs.size() ? inputs[use.set].origin : nullptr);
}

void UnwrittenBytes::take(const TraceStep& step) {
  if (step.kind == TraceStep::Kind::Created) {
    if (startsUnwritten(*step.memory))
      add(*step.memory, {SetKind::Unwritten, ByteRuns(step.memory->whole())}, {});
  } else if (step.memory) {
    storages_.erase(step.memory->info.id);
  } else if (step.command && step.command->action() == wire::Action::Transfer) {
    transfer(*step.command);
  } else if (step.command && step.command->action() == wire::Action::Map) {
    for (const Use& use : step.command->uses) {
      if ((step.command->flags & CL_MAP_READ) != 0)
        handOn(*use.memory, use.region, Fate::ReachesHost, step.command->call);
      // Even a map for reading, which is a common way to get pinned memory to read into.
      define(*use.memory, ByteRuns(use.region));
    }
  } else if (step.command && step.command->action() != wire::Action::Unmap) {
    run(*step.command, step.launch && step.launch->hasTrace ? step.launch.get() : nullptr);
  }
}

}  // namespace bufscope
