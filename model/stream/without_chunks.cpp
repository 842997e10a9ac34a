#include "model/stream/without_chunks.h"

#include "capture/wire/frame_codec.h"
#include "capture/wire/packing.h"
#include "capture/wire/snapshots.h"

namespace bufscope {

bool isTransient(const wire::Record& record) {
  return (record.kind == wire::Kind::Chunk || record.kind == wire::Kind::Contents) &&
         (record.get(wire::Field::Flags) & wire::kTransient) != 0;
}

std::string withoutChunks(std::string_view frame, bool keepsChunks) {
  wire::FrameEncoder encoder;
  wire::decodeFrame(frame, [&](const wire::Record& record) {
    if ((keepsChunks || record.kind != wire::Kind::Chunk) && !isTransient(record))
      encoder.add(record);
  });
  return std::string(wire::FramePacker().pack(encoder.take()));
}

}  // namespace bufscope
