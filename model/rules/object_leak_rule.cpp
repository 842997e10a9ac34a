#include "model/rules/object_leak_rule.h"

#include <algorithm>

#include "model/track/process.h"

namespace bufscope {
namespace {

std::string_view kernelNameOf(const Object& object) {
  if (object.type != ObjectType::Kernel) return {};
  const auto& signature = static_cast<const Kernel&>(object).signature;
  return signature ? signature->name : std::string_view();
}

/// Of those that `counts`, how many nothing excuses.
template <typename Condition>
std::size_t countUnexcused(const std::vector<Held>& held, Condition counts) {
  // A table with one of each kernel does not grow, however few of them this run has used.
  std::map<std::string_view, std::size_t> namesakes;
  for (const Held& each : held) ++namesakes[kernelNameOf(*each.object)];
  return std::ranges::count_if(held, [&](const Held& each) {
    const Object& object = *each.object;
    const bool callbackMayRelease =
        object.type == ObjectType::Event && object.pendingCallbacks + object.runningCallbacks > 0;
    return !callbackMayRelease && namesakes[kernelNameOf(object)] > 1 && counts(object);
  });
}

}  // namespace

void ObjectLeakRule::onCreate(Object& object) {
  if (!object.adopted && judges(object.type)) noteMade(keyOf(object.created), object.created);
}

void ObjectLeakRule::onRetain(Object& object, const Moment&) {
  if (object.references == 1) onCreate(object);
}

void ObjectLeakRule::onRelease(Object& object, const Moment& release) {
  if (!object.isHeld() && judges(object.type))
    noteLetGo(keyOf(object.created), object.created, release);
}

const PathNode* ObjectLeakRule::ownerOf(StackId stack) const {
  const StackCatalog& stacks = findings().stacks();
  return &stacks.pathOf(stack).at(stacks.ownerDepthOf(stack));
}

void ObjectLeakRule::onProcessEnd(const Process& process) {
  lostEvents_.clear();
  std::map<StackId, std::size_t> byStack;
  if (process.endedOrderly && judges(ObjectType::Event))
    process.objects.forEach(ObjectType::Event, [&byStack](const Object& event) {
      if (event.isHeld() && !event.adopted && event.pendingCallbacks == 0)
        ++byStack[event.created.stack];
    });
  for (const auto& [stack, count] : byStack)
    if (!findings().stacks().ownerNameOf(stack).empty()) lostEvents_[ownerOf(stack)] += count;
  LeakRule::onProcessEnd(process);
}

void ObjectLeakRule::gather(const Process& process, Holdings& holdings) const {
  for (std::size_t index = 0; index < kObjectTypes; ++index) {
    if (!judges(static_cast<ObjectType>(index))) continue;
    process.objects.forEach(static_cast<ObjectType>(index), [&](const Object& object) {
      if (!object.isHeld() || object.adopted) return;
      if (const auto list = holdings.find(keyOf(object.created)); list != holdings.end())
        list->second.push_back({object.created, &object});
    });
  }
}

bool ObjectLeakRule::isGrowthALeak(const std::vector<Held>& held, const History& history) const {
  // Building a library's programs one by one takes long, and is no growth.
  const ObjectType type = held.front().object->type;
  if ((type == ObjectType::Program || type == ObjectType::Kernel) && !history.spansWork)
    return false;
  return countUnexcused(held, [](const Object&) { return true; }) >= kPile;
}

bool ObjectLeakRule::isLeftoverALeak(const std::vector<Held>& held, const History& history,
                                     const Process& process) const {
  const CallId newest = held.back().made.call;
  if (held.back().object->type == ObjectType::Event) {
    // A helper that never releases its events leaks, though no one caller shows that.
    const auto lost = lostEvents_.find(ownerOf(held.back().made.stack));
    if (history.longestLife == 0 && lost != lostEvents_.end() && lost->second >= kPile &&
        lost->second > held.size())
      return true;
  } else {
    const std::uint64_t commandsSince = activity().commands - history.atLatest.commands;
    const bool wentOnToTheEnd = history.mostCommandsBetween > 0 &&
                                activity().launches == history.atLatest.launches &&
                                commandsSince <= 3 * history.mostCommandsBetween;
    // A pool that was made in one burst does not grow, however little of it this run has needed.
    const bool inUse = std::any_of(held.begin(), held.end() - 1, [newest](const Held& each) {
      return each.object->lastUse > newest;
    });
    const bool isDone = process.endedOrderly || (process.exited && commandsSince == 0);
    if (!history.spansWork && !wentOnToTheEnd && (inUse || !isDone)) return false;

    // One that has filled and then held was never given the chance to be emptied.
    constexpr std::uint64_t kSpareCommands = 16;
    const bool hasHeld = commandsSince > 3 * history.mostCommandsBetween + kSpareCommands ||
                         (!process.endedInCall && history.growth.hasLongStopped(now().time));
    if (process.wasInterrupted && hasHeld) return false;
  }

  // A program that was cut off may have been about to release a batch, as it had done before.
  const std::uint64_t grace = process.endedOrderly ? 0 : 2 * history.longestLife;
  const auto isAbandoned = [=](const Object& object) {
    return object.lastUse < newest && number(newest) - number(object.created.call) > grace;
  };
  return countUnexcused(held, isAbandoned) + 1 >= kPile;
}

bool ObjectLeakRule::isKeptOnPurpose(StackId stack) const {
  // What another line owns is its own affair. What a helper keeps to itself may be the same leak.
  const PathNode* owner = ownerOf(stack);
  return std::ranges::none_of(leakingStacks(),
                              [&](StackId leak) { return ownerOf(leak) == owner; });
}

}  // namespace bufscope
