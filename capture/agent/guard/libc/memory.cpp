// The functions that attach memory, or change how it is protected. mmap and its kin are in
// the device library.
#include <sys/mman.h>

#include "capture/agent/base/interpose.h"
#include "capture/agent/guard/libc/system_call.h"

using namespace bufscope::agent;
using namespace bufscope::agent::guard;

namespace {

/// The guards come off for the call, and then go on top of the new protection.
template <typename Change>
int reprotect(Range range, Change change) {
  SystemCall call(nullptr);
  call.give(range, Use::Unknown);
  const int result = change();
  bufscope_guard_remapped(range);
  return result;
}

}  // namespace

BUFSCOPE_INTERPOSE(int, mprotect, void* start, size_t size, int protection) {
  return reprotect(Range::of(start, size),
                   [=] { return BUFSCOPE_NEXT(mprotect)(start, size, protection); });
}

BUFSCOPE_INTERPOSE(int, pkey_mprotect, void* start, size_t size, int protection, int key) {
  return reprotect(Range::of(start, size),
                   [=] { return BUFSCOPE_NEXT(pkey_mprotect)(start, size, protection, key); });
}

// These do not say how large the segment is.
BUFSCOPE_INTERPOSE(void*, shmat, int id, const void* start, int flags) {
  void* attached = BUFSCOPE_NEXT(shmat)(id, start, flags);
  bufscope_guard_remapped(kEverywhere);
  return attached;
}

BUFSCOPE_INTERPOSE(int, shmdt, const void* start) {
  const int result = BUFSCOPE_NEXT(shmdt)(start);
  bufscope_guard_remapped(kEverywhere);
  return result;
}

// Locking faults the pages in, which fails on those that allow nothing.
BUFSCOPE_INTERPOSE(int, mlock, const void* start, size_t size) {
  BUFSCOPE_SYSTEM_CALL(call);
  call.give(start, size, Use::Unknown);
  return BUFSCOPE_NEXT(mlock)(start, size);
}
