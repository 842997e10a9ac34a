// TimelineWriter's part for cache requests and the camera.
#include <fmt/format.h>

#include "model/store/timeline_writer.h"
#include "model/track/device_events.h"

namespace bufscope {
namespace {

std::string_view nameOf(wire::CacheRequester requester) {
  switch (requester) {
    case wire::CacheRequester::DmaBufStart:
      return "DMA_BUF_SYNC_START";
    case wire::CacheRequester::DmaBufEnd:
      return "DMA_BUF_SYNC_END";
    case wire::CacheRequester::Kbase:
      return "KBASE_IOCTL_MEM_SYNC";
    case wire::CacheRequester::Kgsl:
      return "KGSL cache sync";
    case wire::CacheRequester::Vivante:
      break;
  }
  return "gcvHAL_CACHE";
}

}  // namespace

void TimelineWriter::onCacheRequest(const CacheRequest& request) {
  tracks_.add({TrackKind::CacheMaintenance, number(request.memory->info.id)},
              {.start = request.when.start,
               .end = request.when.end,
               .kind = !request.cleans       ? SpanKind::CacheInvalidate
                       : request.invalidates ? SpanKind::CacheCleanAndInvalidate
                                             : SpanKind::CacheClean,
               .label = labelOf(nameOf(request.requester)),
               .stack = request.at.stack,
               .call = request.at.call,
               .value = static_cast<std::int64_t>(request.bytes)});
}

void TimelineWriter::onCameraHold(const CameraHold& hold) {
  const TrackId track{TrackKind::CameraHolds, number(hold.memory->info.id)};
  const Span span{.start = hold.when.start,
                  .end = hold.when.end,
                  .kind = SpanKind::CameraOwns,
                  .label = labelOf(fmt::format("V4L2 buffer {}", hold.index)),
                  .stack = hold.queued.stack,
                  .call = hold.queued.call,
                  .value = static_cast<std::int64_t>(hold.region.bytes())};
  if (!hold.isOver()) return tracks_.open(track, span);
  tracks_.close(track, span.call);
  tracks_.add(track, span);
}

}  // namespace bufscope
