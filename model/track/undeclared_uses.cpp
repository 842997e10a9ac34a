#include "model/track/undeclared_uses.h"

#include <algorithm>
#include <cstring>

namespace bufscope {
namespace {

bool followsPointers(const Command& launch) {
  return launch.kernel->facts && launch.kernel->facts->followsPointers;
}

bool declares(const Command& launch, const Memory& memory) {
  return launch.reachesAll[number(memory.info.grain)] ||
         std::ranges::any_of(launch.uses,
                             [&](const Use& use) { return &use.memory->root() == &memory; });
}

/// Whether the launch may have made that access, and not only a thread of the program's.
bool mayBeBy(const Command& launch, const Observation& seen) {
  const bool isProgramsThread = seen.caught && seen.caught->thread != ThreadId{} && !seen.during;
  return launch.call.time <= seen.when.end && seen.when.start <= launch.knownComplete &&
         !isProgramsThread && !seen.fact.has(wire::kByTransfer | wire::kBySystemCall);
}

}  // namespace

void UndeclaredUses::addIfUndeclared(std::vector<UndeclaredUse>& uses, UndeclaredUse use) const {
  const Memory* memory = use.memory.get();
  if (memory != nullptr && memory->isAllocation() && memory->isHeld() && !memory->adopted &&
      memory->info.kind != BufferKind::Managed && !declares(*use.launch, *memory))
    uses.push_back(std::move(use));
}

void UndeclaredUses::addStoredPointer(const Observation& seen) {
  Memory* holder = process_.objects.find<Memory>(seen.fact.other);
  addIfUndeclared(held_[seen.command->call.call],
                  {seen.command, seen.memory, holder != nullptr ? holder->shared() : nullptr,
                   std::nullopt, seen.fact.offset});
}

bool UndeclaredUses::addValues(std::vector<UndeclaredUse>& uses, const CommandPtr& launch) const {
  const auto& parameters = launch->kernel->facts->parameters;
  const auto& values = launch->settings->values;
  bool found = false;
  for (std::uint32_t index = 0; index < parameters.size() && index < values.size(); ++index) {
    if (parameters[index].kind != ParameterKind::Value) continue;
    // Padding may hold anything.
    for (const Member& member : parameters[index].layout.members) {
      if (member.kind == NumberKind::Float || member.bytes < 4 || member.bytes > 8) continue;
      for (std::uint64_t i = 0, at = member.offset;
           i < member.count && at + member.bytes <= values[index].bytes.size();
           ++i, at += member.bytes) {
        std::uint64_t word = 0;
        std::memcpy(&word, values[index].bytes.data() + at, member.bytes);
        Memory* memory = process_.objects.liveAllocationAt(word);
        if (memory == nullptr) continue;
        found = true;
        addIfUndeclared(uses, {launch, memory->shared(), nullptr, index, at});
      }
    }
  }
  return found;
}

void UndeclaredUses::endLaunch(const Call& call) {
  constexpr std::size_t kMostRecent = 256;
  const CommandPtr& launch = call.command;
  auto held = held_.extract(call.call);
  if (call.status != 0 || !launch->settings) return;
  const bool isKnown = launch->kernel->facts != nullptr;
  if (isKnown ? !followsPointers(*launch) : held.empty()) return;
  std::vector<UndeclaredUse> uses = held ? std::move(held.mapped()) : std::vector<UndeclaredUse>();
  const bool foundPointers = (isKnown && addValues(uses, launch)) || !held.empty();
  // A kernel whose code is unknown is blamed only for an access that is seen.
  for (const UndeclaredUse& use : uses)
    if (isKnown) observers_.notify<&Observer::onUndeclaredUse>(use);
  if (!foundPointers) uses.push_back({launch});
  for (UndeclaredUse& use : uses) {
    if (recent_.size() == kMostRecent) recent_.pop_front();
    recent_.push_back(std::move(use));
  }
}

void UndeclaredUses::releaseHeld() {
  for (const auto& [call, uses] : std::exchange(held_, {}))
    for (const UndeclaredUse& use : uses)
      if (followsPointers(*use.launch)) observers_.notify<&Observer::onUndeclaredUse>(use);
}

bool UndeclaredUses::explains(const Observation& seen) {
  using wire::FactKind;
  const FactKind kind = seen.fact.kind;
  if ((recent_.empty() && held_.empty()) || !seen.memory || seen.fact.has(wire::kWhileMapped) ||
      (kind != FactKind::HostAccess && kind != FactKind::StrayBytesUsed &&
       kind != FactKind::StaleLoad))
    return false;
  Memory& root = seen.memory->root();
  if (!root.isAllocation()) return false;
  const auto fits = [&](const UndeclaredUse& use) {
    return mayBeBy(*use.launch, seen) &&
           (use.memory ? use.memory.get() == &root : !declares(*use.launch, root));
  };
  const UndeclaredUse* found = nullptr;
  for (const UndeclaredUse& use : recent_)
    if (fits(use) && (found == nullptr || use.memory || !found->memory)) found = &use;
  // A driver may run the kernel before its enqueue has returned.
  for (const auto& [call, uses] : held_)
    for (const UndeclaredUse& use : uses)
      if (fits(use)) found = &use;
  if (found == nullptr) return false;
  UndeclaredUse use = *found;
  use.memory = root.shared();
  use.access = &seen;
  observers_.notify<&Observer::onUndeclaredUse>(use);
  return true;
}

void UndeclaredUses::close() {
  held_.clear();
  recent_.clear();
}

}  // namespace bufscope
