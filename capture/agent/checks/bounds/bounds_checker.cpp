#include "capture/agent/checks/bounds/bounds_checker.h"

#include "capture/agent/checks/bounds/host_extents.h"
#include "capture/agent/memory/creation.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/record/call.h"

namespace bufscope::agent {
namespace {

struct Overrun {
  HostExtent extent;
  Range wanted;
};

void tellOverrun(const HostExtent& extent, Range wanted) {
  tell({.kind = wire::FactKind::PastHostMemory,
        .other = toWord(extent.kind),
        .offset = wanted.begin - extent.range.begin,
        .size = wanted.size(),
        .bytes = extent.range.size()});
}

}  // namespace

void BoundsChecker::beforeCreate(Creation& creation) {
  const Rows& rows = creation.request.hostRows;
  if (rows.isEmpty()) return;
  const SyscallScope syscalls;
  auto extent = shortHostMemory(rows, creation.call.stack());
  if (const MemoryLock lock; const auto exact = shortOpenClMemory(rows.bounds())) extent = exact;
  if (!extent) return;
  creation.overruns = true;
  const MemoryLock lock(&creation.call);
  tellOverrun(*extent, rows.bounds());
}

void BoundsChecker::onHostSideKnown(Enqueue& enqueue) {
  const Command& command = *enqueue.command;
  for (const Rows* rows : {&command.hostSource, &command.hostDestination})
    if (const auto extent = rows->isEmpty() ? std::nullopt : shortHostMemory(*rows, command.stack))
      enqueue.attached.get<Overrun>(Overrun{*extent, rows->bounds()});
}

void BoundsChecker::planEnqueue(Enqueue& enqueue) {
  Command& command = *enqueue.command;
  if (command.action() != wire::Action::Transfer) return;
  std::optional<Overrun> overrun;
  if (const auto* found = enqueue.attached.find<Overrun>()) overrun = *found;
  // A driver's own heap block may lie around what OpenCL has given out.
  const auto judge = [&overrun](Range wanted) {
    if (const auto extent = wanted.isEmpty() ? std::nullopt : shortOpenClMemory(wanted))
      overrun = {*extent, wanted};
  };
  if (enqueue.call.info().byPointer) {
    const wire::Record inputs = enqueue.call.inputs();
    for (const wire::Field side : {wire::Field::SourcePointer, wire::Field::Pointer})
      judge(Range::of(reinterpret_cast<void*>(inputs.get(side)), inputs.get(wire::Field::Size)));
  } else {
    judge(command.hostSide().bounds());
  }
  if (!overrun) return;
  command.hostSideIsLoose = true;  // What lies beyond is someone else's to change.
  tellOverrun(overrun->extent, overrun->wanted);
}

}  // namespace bufscope::agent
