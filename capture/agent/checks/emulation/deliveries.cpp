#include "capture/agent/checks/emulation/deliveries.h"

#include <set>

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/memory_lock.h"

namespace bufscope::agent {

struct Countdown {
  Deliveries deliveries;
  std::function<void()> then;
  GatePtr gate;
  std::size_t awaited = 0;
};

namespace {

/// Past these, reads go straight to the program's memory.
constexpr std::size_t kMostStaged = 4096;
constexpr std::size_t kMostStagedBytes = 256 << 20;

struct Pending : RangeIndex<DeliveryPtr> {
  std::size_t count = 0;
  std::size_t bytes = 0;
  bool promptly = false;
};

/// Takes the lock. The last to count down makes the copies and opens the gate.
void countDown(Countdown& countdown) {
  {
    const MemoryLock lock;
    if (--countdown.awaited != 0) return;
    for (const DeliveryPtr& delivery : std::exchange(countdown.deliveries, {})) deliver(delivery);
    if (countdown.then) std::exchange(countdown.then, nullptr)();
  }
  if (countdown.gate) countdown.gate->open();
}

}  // namespace

void addDelivery(const DeliveryPtr& delivery) {
  immortal<Pending>().add(delivery->to.bounds(), delivery);
  ++immortal<Pending>().count;
  immortal<Pending>().bytes += delivery->to.bounds().size();
}

void cancel(const DeliveryPtr& delivery) {
  if (std::exchange(delivery->over, true)) return;
  --immortal<Pending>().count;
  immortal<Pending>().bytes -= delivery->to.bounds().size();
  immortal<Pending>().remove(delivery->to.bounds(), delivery);
}

void deliver(const DeliveryPtr& delivery) {
  if (delivery->over) return;
  checkers().tell<&Checker::beforeAgentWrites>(delivery->to.bounds());
  // Looking may have shown that the memory is gone.
  if (delivery->over) return;
  cancel(delivery);
  const std::uint64_t start = wire::now();
  if (delivery->discards)
    poisonRows(delivery->to);
  else
    copyRows(delivery->from, delivery->to,
             delivery->storage != nullptr && delivery->pages ? Target::Own : Target::Programs);
  if (delivery->storage == nullptr) return;
  tell({.kind = delivery->discards ? wire::FactKind::Discard : wire::FactKind::Copy,
        .memory = toWord(delivery->storage),
        .command = delivery->command,
        .offset = delivery->offsets.begin,
        .size = delivery->offsets.size(),
        .bytes = delivery->to.bytes(),
        .since = start,
        .until = wire::now()});
}

void cancelDeliveriesTo(Range range) {
  Deliveries found;
  immortal<Pending>().forEachMeeting(
      range, [&](Range, const DeliveryPtr& each) { found.push_back(each); });
  for (const DeliveryPtr& delivery : found) cancel(delivery);
}

bool hasDeliveryTo(Range range) { return immortal<Pending>().meets(range); }

Deliveries deliveriesTo(const Rows& rows) {
  std::map<std::uint64_t, DeliveryPtr> found;  // By command.
  std::vector<Rows> searches{rows};
  std::set<std::tuple<std::uintptr_t, std::size_t, std::size_t>> searched;
  while (!searches.empty()) {
    const Rows search = searches.back();
    searches.pop_back();
    if (!searched.emplace(search.begin, search.bounds().size(), search.bytes()).second) continue;
    immortal<Pending>().forEachMeeting(search.bounds(), [&](Range, const DeliveryPtr& each) {
      if (each->to.meets(search) && found.emplace(each->command, each).second)
        searches.push_back(each->to);
    });
  }
  Deliveries ordered;
  ordered.reserve(found.size());
  for (const auto& [command, delivery] : found) ordered.push_back(delivery);
  return ordered;
}

Deliveries allDeliveries() { return deliveriesTo(Rows::of({1, UINTPTR_MAX})); }

bool hasRoomToStage(std::size_t bytes) {
  const Pending& pending = immortal<Pending>();
  return pending.count < kMostStaged &&
         bytes <= kMostStagedBytes - std::min(pending.bytes, kMostStagedBytes);
}

void deliverPromptly() {
  immortal<Pending>().promptly = true;
  for (const DeliveryPtr& delivery : allDeliveries())
    if (delivery->finished) deliver(delivery);
}

bool deliversPromptly() { return immortal<Pending>().promptly; }

void noteDriverDone(const DeliveryPtr& delivery, bool succeeded) {
  std::vector<std::shared_ptr<Countdown>> countdowns;
  {
    const MemoryLock lock;
    delivery->finished = true;
    countdowns.swap(delivery->countdowns);
    if (!succeeded) cancel(delivery);
    if (immortal<Pending>().promptly) deliver(delivery);
  }
  for (const auto& countdown : countdowns) countDown(*countdown);
}

GatePtr deliverWhenDone(const Route& route, cl_context context, const Deliveries& deliveries,
                        cl_event marker, std::function<void()> then) {
  if (deliveries.empty() && marker == nullptr && !then) return nullptr;
  const auto countdown = std::make_shared<Countdown>(Countdown{
      deliveries, std::move(then), Gate::make(route, context), marker != nullptr ? 2U : 1U});
  {
    const MemoryLock lock;
    for (const DeliveryPtr& delivery : deliveries) {
      if (delivery->finished || delivery->over) continue;
      delivery->countdowns.push_back(countdown);
      ++countdown->awaited;
    }
  }
  if (marker != nullptr) whenDone(route, marker, [countdown](bool) { countDown(*countdown); });
  countDown(*countdown);
  return countdown->gate;
}

}  // namespace bufscope::agent
