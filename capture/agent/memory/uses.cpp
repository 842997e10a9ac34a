#include "capture/agent/memory/uses.h"

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/freed_memory.h"
#include "capture/agent/memory/transfers.h"

namespace bufscope::agent {
namespace {

using Role = Use::Role;

/// The offsets at which a real driver may change host memory for this use.
Range disturbedBy(const Use& use) {
  const Storage& storage = *use.storage;
  if (storage.shadowed) return use.role == Role::Maps ? use.rows.bounds() : Range();
  if (use.role == Role::Unmaps || (use.role == Role::Reads && !storage.behind)) return {};
  // Its staging memory may serve for any part.
  return storage.behind || !storage.array ? storage.whole : use.rows.bounds();
}

void checkFrame(Storage& storage) {
  if (storage.frame && isLeft(*storage.frame)) noteFreed(storage, wire::HowFreed::FrameLeft);
}

}  // namespace

void beginUse(const Command& command, Use& use) {
  Storage& storage = *use.storage;
  checkFrame(storage);
  const Range disturbed = disturbedBy(use);
  checkers().tell<&Checker::beforeUse>(command, use, disturbed);
  if (!disturbed.isEmpty()) use.disturbs = storage.disturbances.add(disturbed);
  ++storage.uses;
  if (use.writes()) {
    ++storage.writers;
    use.written = storage.writes.add(use.rows.bounds());
  }
  const bool forbidden = use.role == Role::MayWrite && (use.flags & CL_MEM_READ_ONLY) != 0;
  if (use.writes() && !use.withOwnArray && !forbidden)
    storage.behind = true;
  else if ((use.role == Role::Maps || use.withOwnArray) && use.rows.bounds() == storage.whole)
    storage.behind = false;
}

void endUse(const Use& use) {
  Storage& storage = *use.storage;
  checkFrame(storage);
  if (!use.disturbs.isEmpty()) storage.disturbances.remove(use.disturbs);
  --storage.uses;
  if (!use.writes()) return;
  --storage.writers;
  storage.writes.remove(use.written);
}

}  // namespace bufscope::agent
