#include "tests/agent/stand_in_recorder.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "capture/agent/base/linkage.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/record/channel.h"

extern "C" bool bufscope_heap_block(std::uintptr_t* /*begin*/, std::uintptr_t* /*end*/) {
  return false;
}

namespace bufscope {
namespace {

struct Kept {
  std::mutex mutex;
  std::vector<wire::Fact> facts;
  std::vector<wire::Limit> limits;
  std::map<std::uint64_t, std::vector<agent::GuardedRange>> guards;
  void (*listener)(const agent::Touch&) = nullptr;
};

Kept& kept() { return agent::immortal<Kept>(); }

/// Each owner's guard on that byte.
std::map<std::uint64_t, agent::Allowed> guardsAt(const void* address) {
  const std::lock_guard lock(kept().mutex);
  std::map<std::uint64_t, agent::Allowed> found;
  for (const auto& [owner, ranges] : kept().guards)
    for (const auto& [range, allowed] : ranges)
      if (range.meets(agent::Range::of(address, 1))) found[owner] = allowed;
  return found;
}

}  // namespace

bool agent::isEnabled() { return true; }
bool agent::isConnected() { return true; }
void agent::connectOnce() {}
void agent::noteSighting(wire::Sighting /*sighting*/) {}

void agent::emit(const wire::Record& record) {
  const std::lock_guard lock(kept().mutex);
  if (record.kind == wire::Kind::Fact) kept().facts.push_back(wire::readFact(record));
}

void agent::noteUnjudged(wire::Limit limit) {
  const std::lock_guard lock(kept().mutex);
  kept().limits.push_back(limit);
}

void agent::setGuards(std::uint64_t owner, std::span<const GuardedRange> ranges) {
  const std::lock_guard lock(kept().mutex);
  kept().guards[owner].assign(ranges.begin(), ranges.end());
}

void agent::dropGuardsOn(Range /*range*/) {}
agent::LiftId agent::liftGuards(Range /*range*/, Allowed /*allowed*/) { return 0; }
void agent::endLift(LiftId /*lift*/) {}
void agent::setTouchListener(void (*listener)(const Touch&)) { kept().listener = listener; }

std::vector<wire::Fact> test::factsOf(wire::FactKind kind) {
  const std::lock_guard lock(kept().mutex);
  std::vector<wire::Fact> facts = kept().facts;
  std::erase_if(facts, [kind](const wire::Fact& fact) { return fact.kind != kind; });
  return facts;
}

std::vector<wire::Limit> test::unjudged() {
  const std::lock_guard lock(kept().mutex);
  return kept().limits;
}

void test::forgetRecords() {
  const std::lock_guard lock(kept().mutex);
  kept().facts.clear();
  kept().limits.clear();
  kept().guards.clear();
}

agent::Allowed test::allowedAt(const void* address) {
  auto strictest = agent::Allowed::Everything;
  for (const auto& [owner, allowed] : guardsAt(address)) strictest = std::min(strictest, allowed);
  return strictest;
}

void test::touch(const void* address, bool stores) {
  for (const auto& [owner, allowed] : guardsAt(address))
    if (allowed == agent::Allowed::Nothing || (stores && allowed == agent::Allowed::Loads))
      kept().listener({owner, agent::Range::of(address, 1), stores, false, 1});
}

}  // namespace bufscope
