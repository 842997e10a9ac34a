// The functions that change which memory there is, and how it is protected.
#include <sys/mman.h>

#include "capture/agent/guard/libc/interpose.h"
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

void* mapped(void* start, std::size_t size) {
  if (start != MAP_FAILED) bufscope_guard_remapped(Range::of(start, size));
  return start;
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

#define MAP(name, Offset)                                                                      \
  BUFSCOPE_INTERPOSE(void*, name, void* start, size_t size, int protection, int flags, int fd, \
                     Offset offset) {                                                          \
    if ((flags & MAP_FIXED) != 0) bufscope_guard_drop(Range::of(start, size));                 \
    return mapped(BUFSCOPE_NEXT(name)(start, size, protection, flags, fd, offset), size);      \
  }

MAP(mmap, long)
MAP(mmap64, off64_t)

BUFSCOPE_INTERPOSE(int, munmap, void* start, size_t size) {
  bufscope_guard_drop(Range::of(start, size));
  const int result = BUFSCOPE_NEXT(munmap)(start, size);
  bufscope_guard_remapped(Range::of(start, size));
  return result;
}

BUFSCOPE_INTERPOSE(void*, mremap, void* start, size_t size, size_t newSize, int flags,
                   void* target) {
  bufscope_guard_drop(Range::of(start, size));
  if ((flags & MREMAP_FIXED) != 0) bufscope_guard_drop(Range::of(target, newSize));
  void* moved = BUFSCOPE_NEXT(mremap)(start, size, newSize, flags, target);
  bufscope_guard_remapped(Range::of(start, size));
  return mapped(moved, newSize);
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
