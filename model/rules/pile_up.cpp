#include "model/rules/pile_up.h"

#include <algorithm>
#include <map>

namespace bufscope {
namespace {

CallId creationOf(const Object* object) { return object->created.call; }

std::string_view kernelNameOf(const Object& object) {
  if (object.type != ObjectType::Kernel) return {};
  const auto& signature = static_cast<const Kernel&>(object).signature;
  return signature ? signature->name : std::string_view();
}

}  // namespace

void PileUp::created(const Object& object) {
  History& history = histories_.try_emplace(object.created.stack, History{launches_}).first->second;
  history.spansLaunches |= history.launchesAtFirst != launches_;
}

void PileUp::released(const Object& object) {
  if (object.isHeld()) return;
  std::uint64_t& longest = histories_[object.created.stack].longestLife;
  longest = std::max(longest, number(object.released.call) - number(object.created.call));
}

bool PileUp::pilesUp(const std::vector<const Object*>& unreleased, const Process& process) const {
  const CallId newest = creationOf(unreleased.back());
  const auto known = histories_.find(unreleased.back()->created.stack);
  const History history = known != histories_.end() ? known->second : History();
  // A pool that was made in one burst does not grow, however little of it this run has needed.
  const bool inUse =
      std::any_of(unreleased.begin(), unreleased.end() - 1,
                  [newest](const Object* object) { return object->lastUse > newest; });
  if (unreleased.back()->type != ObjectType::Event && !history.spansLaunches &&
      (inUse || !process.endedOrderly))
    return false;
  // A program that was cut off may have been about to release a batch, as it had done before.
  const std::uint64_t grace = process.endedOrderly ? 0 : 2 * history.longestLife;
  // A table with one of each kernel does not grow, however few of them this run has used.
  std::map<std::string_view, std::size_t> namesakes;
  for (const Object* object : unreleased) ++namesakes[kernelNameOf(*object)];
  const auto abandoned = std::ranges::count_if(unreleased, [&](const Object* object) {
    const bool callbackMayRelease = object->type == ObjectType::Event &&
                                    object->pendingCallbacks + object->runningCallbacks > 0;
    return !callbackMayRelease && object->lastUse < newest &&
           number(newest) - number(creationOf(object)) > grace &&
           namesakes[kernelNameOf(*object)] > 1;
  });
  return static_cast<std::size_t>(abandoned) + 1 >= kPile;
}

PileUp::Leftovers PileUp::sort(const Process& process, ObjectType type,
                               const StackCatalog& stacks) const {
  std::map<StackId, std::vector<const Object*>> byStack;
  process.objects.forEach(type, [&byStack](const Object& object) {
    if (object.isHeld() && !object.adopted) byStack[object.created.stack].push_back(&object);
  });
  std::map<std::pair<bool, std::uint32_t>, std::vector<const Object*>> bySite;
  for (auto& [stack, objects] : byStack) {
    std::ranges::sort(objects, {}, creationOf);
    auto& site = bySite[{pilesUp(objects, process), stacks.siteOf(stack)}];
    site.insert(site.end(), objects.begin(), objects.end());
  }
  Leftovers leftovers;
  for (auto& [key, objects] : bySite) {
    std::ranges::sort(objects, {}, creationOf);
    (key.first ? leftovers.piles : leftovers.kept).push_back(std::move(objects));
  }
  return leftovers;
}

void LeakRule::reportPile(const Process& process, const Pile& pile, Explanation explanation) {
  const Evidence evidence = process.endedOrderly ? Evidence::Observed : Evidence::Inferred;
  for (const Object* object : pile)
    report({Severity::Warning, object->created, memoriesOf(*object), evidence},
           [&explanation] { return explanation; });
}

std::string_view LeakRule::neverReleased(const Process& process) {
  return process.endedOrderly ? "are never released"
                              : "had piled up unreleased when the program was cut off";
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
