#include "model/rules/leak_rule.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/track/process.h"

namespace bufscope {
namespace {

/// Pools and start-up loads are mostly full by then.
constexpr Time kGrowthToSuppose = 3'000'000'000;
constexpr Time kGrowthAtInterrupt = 250'000'000;

void addTo(Pile& pile, const Pile& more) {
  if (!pile.first) {
    pile = more;
    return;
  }
  pile.state = std::min(pile.state, more.state);
  pile.begun.time = std::min(pile.begun.time, more.begun.time);
  pile.latest = std::max(pile.latest, more.latest);
  pile.count += more.count;
  pile.bytes += more.bytes;
  pile.kernels.insert(more.kernels.begin(), more.kernels.end());
  const std::set known(pile.pinned.begin(), pile.pinned.end());
  for (const auto& memory : more.pinned)
    if (!known.contains(memory)) pile.pinned.push_back(memory);
}

Pile pileOf(std::span<const Held> held, Pile::State state) {
  Pile pile{state, held.front().object->shared_from_this(), held.front().made,
            held.back().made.time, held.size()};
  std::set<const Memory*> seen;
  for (const auto& [made, object] : held) {
    if (object->type == ObjectType::Memory && !static_cast<const Memory*>(object)->hasParent)
      pile.bytes += static_cast<const Memory*>(object)->info.bytes;
    if (object->type != ObjectType::Event) continue;
    const auto& event = *static_cast<const Event*>(object);
    if (event.kernel) pile.kernels.insert(event.kernel->name);
    for (const MemoryPtr& memory : event.memories)
      if (seen.insert(memory.get()).second) pile.pinned.push_back(memory);
  }
  return pile;
}

Evidence evidenceOf(Pile::State state) {
  return state == Pile::State::Exited ? Evidence::Observed : Evidence::Inferred;
}

}  // namespace

std::string Pile::fate(std::string_view released) const {
  switch (state) {
    case State::Growing:
      return fmt::format("are not {} so far, and their number keeps growing", released);
    case State::Interrupted:
      return fmt::format("were not {}, and their number was still growing when the run was stopped",
                         released);
    case State::CutOff:
      return fmt::format("were not {} when the program was killed or the capture ended", released);
    case State::Exited:
      break;
  }
  return fmt::format("are never {}", released);
}

void LeakRule::onEnqueue(const CommandPtr& command) {
  using wire::Action;
  const Action action = command->action();
  ++activity_.commands;
  if (action == Action::Launch || action == Action::Replay) ++activity_.launches;
  const bool reads = action == Action::Transfer && command->hostAddress != 0 &&
                     !command->uses.empty() && command->uses.front().access == Access::Read;
  if (reads || (action == Action::Map && command->flags == CL_MAP_READ)) ++activity_.results;
}

void LeakRule::onOffload(const Offload&) {
  ++activity_.commands;
  ++activity_.launches;
}

void LeakRule::noteMade(const Key& key, const Moment& made) {
  const auto [entry, isNew] = histories_.try_emplace(key);
  History& history = entry->second;
  const Activity before = std::exchange(history.atLatest, activity_);
  history.growth.add(made);
  if (isNew) return;
  history.spansWork |= before.launches != activity_.launches || before.results != activity_.results;
  history.mostCommandsBetween =
      std::max(history.mostCommandsBetween, activity_.commands - before.commands);
}

void LeakRule::noteLetGo(const Key& key, const Moment& made, const Moment& release) {
  const auto entry = histories_.find(key);
  if (entry == histories_.end()) return;
  History& history = entry->second;
  if (history.longestLife == 0) haveLetGo_.insert(std::get<StackId>(key));
  history.longestLife = std::max(history.longestLife, number(release.call) - number(made.call));
  history.growth.remove();
  // Buffers come and go without end, and their maps' histories must go with them.
  if (history.growth.held() == 0 && std::get<BufferId>(key) != BufferId{}) {
    withdraw(key);
    histories_.erase(entry);
  }
}

template <typename Condition>
LeakRule::Holdings LeakRule::holdingsWhere(const Process& process, Condition condition) const {
  Holdings holdings;
  for (auto each = histories_.lower_bound({process.info.id, {}, {}});
       each != histories_.end() && std::get<ProcessId>(each->first) == process.info.id; ++each)
    if (each->second.growth.held() > 0 && condition(each->second)) holdings[each->first];
  if (!holdings.empty()) gather(process, holdings);
  std::erase_if(holdings, [](const auto& each) { return each.second.empty(); });
  for (auto& [key, held] : holdings)
    std::ranges::sort(held, {}, [](const Held& each) { return each.made.call; });
  return holdings;
}

void LeakRule::addProvisional(const Key& key, const std::vector<Held>& held) {
  supposed_[key] = pileOf(held, Pile::State::Growing);
  Occurrence occurrence{Severity::Warning, held.front().made, {}, Evidence::Inferred};
  for (const Held& each : std::span(held).first(std::min(held.size(), Finding::kMaxBuffers)))
    std::ranges::copy(memoriesOf(*each.object), std::back_inserter(occurrence.buffers));
  findings().addProvisional(kind(), occurrence);
}

void LeakRule::withdraw(const Key& key) {
  if (supposed_.erase(key) == 0) return;
  const auto pathOf = [this](const Key& of) {
    return &findings().stacks().pathOf(std::get<StackId>(of));
  };
  if (std::ranges::none_of(supposed_,
                           [&](auto& each) { return pathOf(each.first) == pathOf(key); }))
    findings().withdraw(kind(), std::get<StackId>(key));
}

void LeakRule::confirm(const Key& key, std::span<const Held> held, Pile::State state) {
  withdraw(key);
  CallId& reported = histories_.at(key).reportedUpTo;
  while (!held.empty() && held.front().made.call <= reported) held = held.subspan(1);
  if (held.empty()) return;
  reported = held.back().made.call;
  const Pile pile = pileOf(held, state);
  addTo(confirmed_[std::get<StackId>(key)], pile);
  const bool isNote = kind().severity == Severity::Note;
  for (const auto& [made, object] : held)
    report({kind().severity, made,
            isNote && object->type != ObjectType::Memory ? std::vector<const Memory*>()
                                                         : memoriesOf(*object),
            evidenceOf(state)},
           [&] { return explain(pile); });
}

void LeakRule::onTick(const Process& process, const Moment& now) {
  now_ = now;
  if (process.wasInterrupted) return;
  std::vector<Key> stopped;
  for (const auto& [key, pile] : supposed_)
    if (std::get<ProcessId>(key) == process.info.id &&
        !histories_.at(key).growth.isGoingOn(now, kGrowthToSuppose))
      stopped.push_back(key);
  for (const Key& key : stopped) {
    withdraw(key);
    histories_.at(key).heldWhenCounted = 0;
  }

  // Ever more rarely, since each count visits all that the process holds.
  const auto isDue = [&now](const History& history) {
    constexpr std::size_t kSlowToCount = 1 << 16;
    const auto counted = history.heldWhenCounted;
    return history.growth.held() > counted + counted / (counted < kSlowToCount ? 32 : 4) &&
           history.growth.isGoingOn(now, kGrowthToSuppose);
  };
  for (const auto& [key, held] : holdingsWhere(process, isDue)) {
    History& history = histories_.at(key);
    history.heldWhenCounted = history.growth.held();
    isGrowthALeak(held, history) ? addProvisional(key, held) : withdraw(key);
  }
}

void LeakRule::onInterrupt(const Process& process, const Moment& now) {
  now_ = now;
  const auto grows = [&now](const History& history) {
    return history.growth.isGoingOn(now, kGrowthAtInterrupt);
  };
  for (const auto& [key, held] : holdingsWhere(process, grows))
    if (isGrowthALeak(held, histories_.at(key))) confirm(key, held, Pile::State::Interrupted);
}

void LeakRule::onProcessEnd(const Process& process) {
  hasEndedOrderly_ |= process.endedOrderly;
  for (const auto& [key, held] : holdingsWhere(process, [](const History&) { return true; })) {
    const History& history = histories_.at(key);
    if (history.reportedUpTo != CallId{} || isLeftoverALeak(held, history, process))
      confirm(key, held, process.endedOrderly ? Pile::State::Exited : Pile::State::CutOff);
  }
  for (auto each = histories_.lower_bound({process.info.id, {}, {}});
       each != histories_.end() && std::get<ProcessId>(each->first) == process.info.id;
       each = histories_.erase(each))
    withdraw(each->first);
}

std::vector<StackId> LeakRule::leakingStacks() const {
  std::vector<StackId> stacks;
  stacks.reserve(supposed_.size() + confirmed_.size());
  for (const auto& [key, pile] : supposed_) stacks.push_back(std::get<StackId>(key));
  for (const auto& [stack, pile] : confirmed_) stacks.push_back(stack);
  return stacks;
}

bool LeakRule::ranCorrectly(StackId stack) const {
  return haveLetGo_.contains(findings().stacks().firstAlike(stack)) ||
         (!hasEndedOrderly_ && isKeptOnPurpose(stack));
}

std::optional<GroupingHints::Account> LeakRule::accountOf(std::span<const StackId> stacks) const {
  Pile all;
  for (const StackId stack : stacks)
    if (const auto found = confirmed_.find(stack); found != confirmed_.end())
      addTo(all, found->second);
  for (const auto& [key, pile] : supposed_)
    if (std::ranges::count(stacks, std::get<StackId>(key)) != 0) addTo(all, pile);
  if (!all.first) return std::nullopt;
  return Account{explain(all), all.count, evidenceOf(all.state)};
}

std::vector<const Memory*> memoriesOf(const Object& object) {
  std::vector<const Memory*> memories;
  if (object.type == ObjectType::Memory) memories.push_back(&static_cast<const Memory&>(object));
  if (object.type == ObjectType::Event)
    for (const MemoryPtr& memory : static_cast<const Event&>(object).memories)
      memories.push_back(memory.get());
  return memories;
}

}  // namespace bufscope
