#include "model/track/trace_events.h"

#include <algorithm>

namespace bufscope {

Region TracedLaunch::placeOf(std::size_t memory) const {
  const Memory& object = *memories[memory];
  const std::uint64_t size = kept.memories[memory].size;
  if (!object.image || object.image->rowBytes == 0) return {object.origin, size};
  return {object.origin, object.image->rowBytes, size / object.image->rowBytes,
          object.image->rowPitch};
}

bool TracedLaunch::isExactFor(const Memory& memory) const {
  return hasTrace && trace.isWhole() && trace.overruns.empty() &&
         std::ranges::count(memories, &memory, &MemoryPtr::get) != 0;
}

}  // namespace bufscope
