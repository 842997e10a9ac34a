#include "views/timeline/lane_order.h"

#include <algorithm>
#include <numeric>

#include "views/shared/text.h"

namespace bufscope {
namespace {

std::uint64_t weightOf(const Overview& overview, const BufferInfo& buffer, LaneOrder order) {
  switch (order) {
    case LaneOrder::Size:
      return buffer.bytes;
    case LaneOrder::Finding: {
      const auto worst = overview.worstOfBuffer.find(buffer.id);
      return worst == overview.worstOfBuffer.end() ? 0 : number(worst->second) + 1;
    }
    case LaneOrder::CopiedBytes:
      return buffer.zeroCopy.copiedBytes;
    case LaneOrder::Maps:
      return buffer.maps;
    case LaneOrder::Lifetime:
      return static_cast<std::uint64_t>(
          std::max<Time>(std::min(buffer.released, overview.summary.duration) - buffer.created, 0));
    default:
      return 0;
  }
}

}  // namespace

std::vector<std::size_t> sortedBuffers(const Overview& overview, LaneOrder order) {
  std::vector<std::size_t> indices(overview.buffers.size());
  std::iota(indices.begin(), indices.end(), 0);
  if (order == LaneOrder::Creation) return indices;
  std::vector<std::pair<std::uint64_t, QString>> keys;
  keys.reserve(indices.size());
  for (const BufferInfo& buffer : overview.buffers) {
    keys.emplace_back(~weightOf(overview, buffer, order),
                      order == LaneOrder::Name ? toQt(buffer.name).toCaseFolded() : QString());
  }
  std::stable_sort(indices.begin(), indices.end(),
                   [&keys](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  return indices;
}

}  // namespace bufscope
