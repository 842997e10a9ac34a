#include "model/stream/without_chunks.h"

#include "capture/wire/frame_codec.h"
#include "capture/wire/packing.h"

namespace bufscope {

std::string withoutChunks(std::string_view frame) {
  wire::FrameEncoder encoder;
  wire::decodeFrame(frame, [&encoder](const wire::Record& record) {
    if (record.kind != wire::Kind::Chunk) encoder.add(record);
  });
  return std::string(wire::FramePacker().pack(encoder.take()));
}

}  // namespace bufscope
