#include "model/track/fact_tracker.h"

#include <algorithm>

namespace bufscope {
namespace {

using wire::FactKind;

constexpr std::size_t kRecentCommands = 1024;
constexpr std::size_t kFirstClosedMaps = 16;
constexpr std::size_t kLatestClosedMaps = 16;

const Use* useFor(const Observation& seen) {
  const std::vector<Use>& uses = seen.command->uses;
  const auto found = std::ranges::find_if(uses, [&seen](const Use& use) {
    if (seen.fact.kind == FactKind::KernelEffect && use.parameter != seen.fact.other) return false;
    return !seen.memory || &use.memory->root() == seen.memory.get();
  });
  return found != uses.end() ? &*found : nullptr;
}

void noteEffect(const Observation& seen) {
  const wire::Fact& fact = seen.fact;
  Use& use = seen.command->uses[seen.use - seen.command->uses.data()];
  const bool ifAliased = fact.has(wire::kIfAliased);
  // Several windows may show one argument, and a change in any is a change.
  if (!use.seen || !use.seen->changed)
    use.seen = std::make_shared<SeenEffect>(SeenEffect{
        seen.stores(), fact.has(wire::kAmongOthers), ifAliased, {fact.offset, fact.size}});
  if (!seen.command->kernel) return;
  KernelSignature::ParameterHistory& history =
      seen.command->kernel->parameterHistories[use.parameter];
  history.changes |= seen.stores();
  if (seen.stores() || (history.kept && (ifAliased || !history.keptIfAliased))) return;
  history.kept = use.memory;
  history.keptIfAliased = ifAliased;
}

/// Whether it has all that its kind calls for, and says nothing that the calls refute.
bool holds(const Observation& seen) {
  switch (seen.fact.kind) {
    case FactKind::InFlight:
      return seen.command && !seen.command->isComplete();
    case FactKind::Freed:
      return seen.fact.command != 0 ? seen.command && !seen.command->isComplete() : !!seen.memory;
    case FactKind::HostAccess:
    case FactKind::Copy:
    case FactKind::Discard:
    case FactKind::StaleLoad:
      return seen.memory != nullptr;
    case FactKind::AfterUnmap:
      return seen.memory && (seen.closedMap || !seen.fact.has(wire::kReleased));
    case FactKind::StrayBytesUsed:
    case FactKind::UnsyncedBytesUsed:
    case FactKind::ReadWindowWritten:
    case FactKind::WindowUnwritten:
    case FactKind::KernelEffect:
    case FactKind::Upload:
      return seen.use != nullptr;
    case FactKind::OwnTime:
      return true;
    case FactKind::Coverage:
    case FactKind::Unjudged:
      break;
  }
  return false;
}

}  // namespace

void FactTracker::follow(const CommandPtr& command) {
  if (command->followed == 0) return;
  if (commands_.size() >= sweepAt_) {
    std::erase_if(commands_, [](const auto& entry) { return entry.second.expired(); });
    sweepAt_ = 2 * commands_.size() + kRecentCommands;
  }
  commands_[command->followed] = command;
  recent_.push_back(command);
  if (recent_.size() > kRecentCommands) recent_.pop_front();
}

CommandPtr FactTracker::commandOf(std::uint64_t id) const {
  const auto found = commands_.find(id);
  return found != commands_.end() ? found->second.lock() : nullptr;
}

void FactTracker::add(Observation seen) {
  const wire::Fact& fact = seen.fact;
  if (Memory* root = process_.objects.find<Memory>(fact.memory)) seen.memory = root->shared();
  if (fact.kind == FactKind::AfterUnmap && seen.memory) {
    const auto& closed = seen.memory->closedMaps;
    const auto map = std::ranges::find(closed, fact.command, &Memory::ClosedMap::followed);
    if (map != closed.end()) seen.closedMap = *map;
    if (MemoryPtr mapped = seen.closedMap ? map->memory.lock() : nullptr) seen.memory = mapped;
  } else if ((seen.command = commandOf(fact.command))) {
    seen.use = useFor(seen);
    if (seen.use != nullptr) seen.memory = seen.use->memory;
  }
  if (fact.kind == FactKind::StrayBytesUsed) seen.emptyMap = commandOf(fact.other);
  if (!holds(seen)) return;
  if (seen.memory && seen.memory->root().isAllocation()) seen.emulated = false;
  if (fact.kind == FactKind::KernelEffect) noteEffect(seen);
  if (seen.during && (fact.kind == FactKind::UnsyncedBytesUsed ||
                      (fact.kind == FactKind::AfterUnmap && fact.has(wire::kByTransfer))))
    held_.emplace(seen.during->call, seen);
  else
    observers_.notify<&Observer::onObservation>(seen);
}

void FactTracker::end(const Call& call) {
  while (const auto held = held_.extract(call.call))
    if (call.status == 0) observers_.notify<&Observer::onObservation>(held.mapped());
}

void FactTracker::releaseHeld() {
  for (const auto& [call, seen] : std::exchange(held_, {}))
    observers_.notify<&Observer::onObservation>(seen);
}

void FactTracker::close() {
  commands_.clear();
  recent_.clear();
}

void rememberClosedMap(const Mapping& mapping) {
  const Command& map = *mapping.map;
  if (!map.contentsChecked || mapping.memory->hostAddress != 0 ||
      mapping.memory->root().isAllocation())
    return;
  auto& closed = mapping.memory->root().closedMaps;
  const Memory::ClosedMap entry{map.followed, mapping.pointer, map.uses.front().memory, map.call,
                                mapping.unmap->call};
  if (const auto known = std::ranges::find(closed, mapping.pointer, &Memory::ClosedMap::pointer);
      known != closed.end()) {
    *known = entry;
    return;
  }
  if (closed.size() == kFirstClosedMaps + kLatestClosedMaps)
    closed.erase(closed.begin() + kFirstClosedMaps);
  closed.push_back(entry);
}

}  // namespace bufscope
