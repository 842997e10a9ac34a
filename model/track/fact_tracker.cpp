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
  // Several mapped regions may show one argument, and a change in any is a change.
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
    case FactKind::ReadMappingWritten:
    case FactKind::MappedRegionUnwritten:
    case FactKind::KernelEffect:
    case FactKind::Upload:
      return seen.use != nullptr;
    case FactKind::QueuedFrameTouched:
      return seen.camera && seen.caught;
    case FactKind::PastHostMemory:
      return seen.during.has_value();
    case FactKind::OutsideMappedRegion:
      return seen.memory && (seen.caught || seen.during);
    case FactKind::PointerStored:
      return seen.command && seen.command->kernel;
    case FactKind::OwnTime:
      return true;
    case FactKind::Coverage:
    case FactKind::Unjudged:
      break;
  }
  return false;
}

/// The agent knows only a kernel's declaration, and so doubts more than its code gives reason to.
/// False if the change is a command's after all.
bool settleDoubts(Observation& seen) {
  std::uint64_t& flags = seen.fact.flags;
  if (!seen.memory) return true;
  const bool wasAhead = wasDeviceAhead(*seen.memory, seen.when.start);
  if (!wasAhead) flags &= ~wire::kIfCoherent;
  if (!seen.fact.has(wire::kUnlessKernels)) return true;
  // A driver that keeps a copy may bring it up to date during any command.
  if (wasAhead) flags |= wire::kIfAliased;
  return seen.memory->root().lastWrite < seen.when.start;
}

bool isHostChange(const Observation& seen) {
  const FactKind kind = seen.fact.kind;
  return !seen.caught && !seen.fact.has(wire::kWhileMapped) &&
         (kind == FactKind::HostAccess || kind == FactKind::StrayBytesUsed ||
          kind == FactKind::AfterUnmap || kind == FactKind::ReadMappingWritten ||
          kind == FactKind::UnsyncedBytesUsed);
}

}  // namespace

bool wasDeviceAhead(const Memory& memory, Time since) {
  return memory.root().deviceAheadUntil >= since || memory.root().hasUnseenUsers();
}

void FactTracker::follow(const CommandPtr& command) {
  if (!strays_.empty()) passOnStrays(command);
  if (command->followed == 0) return;
  if (commands_.size() >= sweepAt_) {
    std::erase_if(commands_, [](const auto& entry) { return entry.second.expired(); });
    sweepAt_ = 2 * commands_.size() + kRecentCommands;
  }
  commands_[command->followed] = command;
  recent_.push_back(command);
  if (recent_.size() > kRecentCommands) recent_.pop_front();
}

void FactTracker::keepStray(Observation seen) {
  const MemoryPtr root = seen.memory->root().shared();
  if (strays_.size() >= sweepStraysAt_) {
    std::erase_if(strays_, [](const auto& each) { return !each.first->isAlive(); });
    sweepStraysAt_ = 2 * strays_.size() + 1;
  }
  seen.fact.kind = FactKind::StrayBytesUsed;
  seen.command = nullptr;
  seen.use = nullptr;
  strays_.try_emplace(root, std::move(seen));
}

void FactTracker::passOnStrays(const CommandPtr& command) {
  for (const Use& use : command->uses) {
    const auto found = strays_.find(use.memory->root().shared());
    if (found == strays_.end() || (use.access == Access::None && command->isKernels(use))) continue;
    Observation seen = std::move(strays_.extract(found).mapped());
    const Region& used = use.region;
    const bool takesThem =
        (command->isKernels(use) || use.reads()) && used.offset <= seen.fact.offset &&
        used.bytes() == used.end() - used.offset && seen.fact.offset + seen.fact.size <= used.end();
    // A transfer to the array itself replaces them.
    if (!takesThem || command->hostAddress == use.memory->root().hostAddress + used.offset)
      continue;
    seen.command = command;
    seen.use = &use;
    seen.memory = use.memory;
    observers_.notify<&Observer::onObservation>(seen);
  }
}

void FactTracker::addChangeBesideKernel(Observation seen) {
  const Memory& root = seen.memory->root();
  seen.fact.kind = FactKind::HostAccess;
  seen.fact.bytes = seen.fact.size;
  const bool isOfArray = root.hostAddress != 0 && seen.fact.has(wire::kIfAliased);
  seen.fact.flags = wire::kStores | wire::kUnlessKernels;
  if (!isOfArray || !root.openMaps.empty() || !settleDoubts(seen)) return;
  devices_.addCameraTo(seen);
  if (!seen.fact.has(wire::kIfAliased)) observers_.notify<&Observer::onObservation>(seen);
  keepStray(std::move(seen));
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
  } else if (!seen.command && (seen.command = commandOf(fact.command))) {
    seen.use = useFor(seen);
    if (seen.use != nullptr) seen.memory = seen.use->memory;
  }
  if (fact.kind == FactKind::StrayBytesUsed) seen.emptyMap = commandOf(fact.other);
  if (isHostChange(seen) || fact.kind == FactKind::QueuedFrameTouched) devices_.addCameraTo(seen);
  if (!holds(seen) || !settleDoubts(seen)) return;
  if (fact.kind == FactKind::PointerStored) return undeclared_.addStoredPointer(seen);
  if (undeclared_.explains(seen)) return;
  if (seen.memory && seen.memory->root().writtenThroughConst && isHostChange(seen))
    return process_.unjudged->add(Omission::WriteThroughConst);
  if (fact.kind == FactKind::KernelEffect && seen.stores() && seen.use->code &&
      seen.use->code->stores == Likelihood::Never)
    return addChangeBesideKernel(std::move(seen));
  if (fact.kind == FactKind::StrayBytesUsed && seen.use->code && seen.use->access == Access::None)
    return keepStray(std::move(seen));
  if (seen.memory && seen.memory->root().isAllocation()) seen.emulated = false;
  if (fact.kind == FactKind::KernelEffect) noteEffect(seen);
  if (seen.during &&
      (fact.kind == FactKind::UnsyncedBytesUsed || fact.kind == FactKind::PastHostMemory ||
       (fact.kind == FactKind::AfterUnmap && fact.has(wire::kByTransfer))))
    held_.emplace(seen.during->call, seen);
  else
    observers_.notify<&Observer::onObservation>(seen);
}

void FactTracker::end(const Call& call) {
  if (call.command && call.command->kernel) undeclared_.endLaunch(call);
  while (const auto held = held_.extract(call.call))
    if (call.status == 0) observers_.notify<&Observer::onObservation>(held.mapped());
}

void FactTracker::releaseHeld() {
  undeclared_.releaseHeld();
  for (const auto& [call, seen] : std::exchange(held_, {}))
    observers_.notify<&Observer::onObservation>(seen);
}

void FactTracker::close() {
  commands_.clear();
  recent_.clear();
  strays_.clear();
  undeclared_.close();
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
