#include "capture/agent/checks/contents/area_watch.h"

#include <algorithm>

#include "capture/agent/memory/freed_memory.h"
#include "capture/wire/facts.h"

namespace bufscope::agent {
namespace {

struct HasFindings {};

}  // namespace

Checksum& printOf(const Storage& storage, const Area& area) {
  bool stays = areFreesSeen() && storage.isWatched() && !storage.shadowed && !storage.isSvm;
  if (&area != storage.array.get()) {
    // While its unmap runs, the driver may be letting go of it.
    const auto& mappedRegion = static_cast<const MappedRegion&>(area);
    stays = stays && !mappedRegion.isFreed && (!mappedRegion.closing || storage.uses == 0);
  }
  watchOn(area).print.setStaysMapped(stays);
  return watchOn(area).print;
}

bool isStillWithinCall(const Storage& storage) {
  return storage.isWatched() && !storage.shadowed && doubtsAbout(storage) == 0;
}

void noteFindingIn(const Storage& storage) { storage.attached.get<HasFindings>(); }

Allowance allowanceFor(const Storage& storage, bool early) {
  // One block more than the budget has, so that a mistake in every frame is counted in every frame.
  return std::max<Allowance>(allowance(early),
                             storage.attached.find<HasFindings>() != nullptr ? 1 : 0);
}

std::uint64_t doubtsAbout([[maybe_unused]] const Storage& storage) {
#if defined(__x86_64__) || defined(__i386__)
  return 0;
#else
  return storage.behind && !storage.shadowed ? wire::kIfCoherent : 0;
#endif
}

}  // namespace bufscope::agent
