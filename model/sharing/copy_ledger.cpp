#include "model/sharing/copy_ledger.h"

#include <algorithm>

#include "model/sharing/driver_table.h"
#include "model/sharing/verdict.h"
#include "model/track/device_events.h"
#include "model/track/process.h"

namespace bufscope {

void CopyLedger::onProcess(const Process& process) {
  emulated_ = process.checks.emulated;
  running_[process.info.id] = &process;
}

void CopyLedger::onProcessEnd(const Process& process) {
  running_.erase(process.info.id);
  cacheWorkSeen_[process.info.id] = process.cacheMaintenanceObserved;
}

const Device* CopyLedger::deviceOf(const Memory& memory) const {
  if (const Device* used = memory.root().device) return used;
  return devices_.size() == 1 ? &devices_.front() : nullptr;
}

void CopyLedger::judge(Account& account) {
  Memory& memory = *account.memory;
  account.device = deviceOf(memory);
  account.onSeveralDevices = memory.root().onSeveralDevices;
  account.isFinal = memory.info.kind == BufferKind::Usm ||
                    memory.info.kind == BufferKind::Managed ||
                    isVerdictFinal(account.device, emulated_, over_);
  ZeroCopy& kept = memory.info.zeroCopy;
  ZeroCopy answer = account.isFinal
                        ? verdictOn(memory, account.device, emulated_)
                        : ZeroCopy{.reason = "The device is probed when the program has ended."};
  kept.verdict = answer.verdict;
  kept.evidence = answer.evidence;
  kept.reason = std::move(answer.reason);
  if (account.paysForCaches) adviseOnCaches(account);
  changed_(memory);
  if (!account.isFinal) return;

  waitingCount_ -= account.waiting.size();
  for (const Entry& entry : std::exchange(account.waiting, {})) recordCopy(account, entry);
  const std::uint64_t undrawn = std::exchange(account.undrawnBytes, 0);
  if (undrawn == 0 || kept.verdict != Verdict::No || account.device == nullptr) return;
  kept.copiedBytes += undrawn;
  kept.copyTime += expectedCopyTime(*account.device, memory.root(), undrawn, false);
  kept.isEstimated = true;
}

void CopyLedger::onCreate(Object& object) {
  if (object.type != ObjectType::Memory) return;
  const auto memory = static_cast<Memory&>(object).shared();
  judge(accounts_[memory->info.id] = {memory});
}

void CopyLedger::onChange(Memory& memory) {
  if (memory.info.destroyed == kOpenEnd) return;
  // The times of its last commands may still come, and then find it without an account.
  const auto account = accounts_.find(memory.info.id);
  if (account != accounts_.end() && account->second.isFinal) accounts_.erase(account);
}

void CopyLedger::onEnqueue(const CommandPtr& command) {
  if (command->refused || emulated_) return;
  for (const Use& use : command->uses) {
    const auto found = accounts_.find(use.memory->info.id);
    if (found == accounts_.end()) continue;
    Account& account = found->second;
    Memory& root = use.memory->root();
    if (account.device != root.device || account.onSeveralDevices != root.onSeveralDevices)
      judge(account);

    // A driver that keeps its own copy of an array has had to fill that by now.
    const auto rootsAccount =
        root.hostAddress != 0 ? accounts_.find(root.info.id) : accounts_.end();
    if (rootsAccount == accounts_.end() || std::exchange(rootsAccount->second.used, true)) continue;
    if (&root != use.memory.get()) judge(rootsAccount->second);
    // The driver knows nothing of a kernel's code.
    if (!use.mayRead() && !use.code) continue;
    enter({{rootsAccount->second.memory,
            true,
            root.info.bytes,
            {root.created.time,
             command->returned != kOpenEnd ? command->returned : command->call.time}},
           root.created.stack,
           root.created.call,
           true});
  }
}

void CopyLedger::onTimed(const Command& command, Interval interval, bool estimated) {
  if (emulated_) return;
  if (auto handOver = handOverOf(command, interval, estimated))
    enter({std::move(*handOver), command.call.stack, command.call.call});
}

void CopyLedger::enter(Entry entry) {
  const MemoryPtr& memory = entry.handOver.memory;
  const auto found = accounts_.find(memory->info.id);
  if (found == accounts_.end()) return recordCopy({memory, deviceOf(*memory)}, entry);
  Account& account = found->second;
  if (account.isFinal) return recordCopy(account, entry);
  if (waitingCount_ == kMostWaiting) {
    account.undrawnBytes += entry.handOver.bytes;
    return;
  }
  ++waitingCount_;
  account.waiting.push_back(std::move(entry));
}

void CopyLedger::adviseOnCaches(const Account& account) {
  constexpr std::string_view kAdvice =
      " It pays for cache maintenance, which fine-grained SVM would not, and this device offers "
      "that.";
  Memory& memory = *account.memory;
  std::string& reason = memory.info.zeroCopy.reason;
  if (reason.ends_with(kAdvice) || !memory.needsMaps() ||
      memory.root().info.kind == BufferKind::Import || account.device == nullptr ||
      !account.device->probe ||
      std::ranges::count(account.device->probe->aliasing, wire::Allocator::FineSvm,
                         &wire::AliasExperiment::allocator) == 0)
    return;
  reason += kAdvice;
  changed_(memory);
}

void CopyLedger::onCacheRequest(const CacheRequest& request) {
  const auto found =
      request.memory != nullptr ? accounts_.find(request.memory->info.id) : accounts_.end();
  if (found != accounts_.end() && !std::exchange(found->second.paysForCaches, true))
    adviseOnCaches(found->second);
}

bool CopyLedger::impliesCacheWork(const Account& account) const {
  const Memory& root = account.memory->root();
  const auto running = running_.find(root.info.process);
  const auto ended = cacheWorkSeen_.find(root.info.process);
  const bool observed = running != running_.end() ? running->second->cacheMaintenanceObserved
                                                  : ended != cacheWorkSeen_.end() && ended->second;
  // For a dma-buf that is the program's own job, unless it has asked otherwise.
  if (observed || root.info.kind == BufferKind::Import || !root.needsMaps()) return false;
  if (account.device->probe && account.device->probe->hasStaleCaches()) return true;
  const auto [maintains, isNew] = maintainsCaches_.try_emplace(account.device);
  if (const KnownDriver* driver = isNew ? findDriver(account.device->info) : nullptr)
    maintains->second = driver->maintainsCaches;
  return maintains->second;
}

void CopyLedger::recordCopy(const Account& account, const Entry& entry) {
  if (account.device == nullptr) return;
  const HandOver& handOver = entry.handOver;
  Memory& memory = *account.memory;
  ZeroCopy& sum = memory.info.zeroCopy;
  Span span{.start = handOver.interval.start,
            .end = std::clamp(handOver.interval.end, handOver.interval.start, kOpenEnd - 1),
            .estimated = true,
            .stack = entry.stack,
            .call = entry.call,
            .value = static_cast<std::int64_t>(handOver.bytes)};
  if (sum.verdict != Verdict::No && !entry.isFirstUpload && impliesCacheWork(account)) {
    span.kind = handOver.toDevice ? SpanKind::CacheClean : SpanKind::CacheInvalidate;
    draw_({TrackKind::CacheMaintenance, number(memory.info.id)}, span,
          handOver.toDevice ? "implied by the unmap" : "implied by the map");
    adviseOnCaches(account);
  }
  const auto cost =
      sum.verdict == Verdict::No ? costOfCopy(handOver, *account.device) : std::nullopt;
  if (!cost) return;
  span.kind = handOver.toDevice ? SpanKind::CopyToDevice : SpanKind::CopyToHost;
  span.estimated = !cost->timed || sum.evidence != Evidence::Measured;
  draw_({TrackKind::ShadowCopies, number(memory.info.id)}, span,
        entry.isFirstUpload ? "first shadow copy" : "shadow copy");
  sum.copiedBytes += handOver.bytes;
  sum.copyTime += cost->time;
  sum.isEstimated |= !cost->timed;
  changed_(memory);
}

void CopyLedger::onObservation(const Observation& seen) {
  if (seen.fact.kind != wire::FactKind::Copy) return;
  ZeroCopy& sum = seen.memory->info.zeroCopy;
  sum.copiedBytes += seen.fact.bytes;
  sum.copyTime += seen.when.end - seen.when.start;
  changed_(*seen.memory);
  const auto account =
      sum.verdict != Verdict::No ? accounts_.find(seen.memory->info.id) : accounts_.end();
  if (account != accounts_.end()) judge(account->second);
}

void CopyLedger::reconsider(bool streamIsOver) {
  over_ = streamIsOver;
  const std::size_t probed =
      std::ranges::count_if(devices_, [](const Device& each) { return each.probe.has_value(); });
  if (std::exchange(probedDevices_, probed) == probed && !over_) return;
  for (auto& [id, account] : accounts_)
    if (!account.isFinal) judge(account);
  std::erase_if(accounts_, [](const auto& entry) {
    return entry.second.isFinal && entry.second.memory->info.destroyed != kOpenEnd;
  });
}

}  // namespace bufscope
