#include "model/stream/without_output.h"

#include "capture/wire/frame_codec.h"
#include "capture/wire/packing.h"

namespace bufscope {

std::string withoutOutput(std::string frame,
                          const std::function<void(int, std::string_view)>& onOutput) {
  wire::FrameEncoder encoder;
  bool changed = false;
  const bool whole = wire::decodeFrame(frame, [&](wire::Record record) {
    std::vector<std::uint64_t> values;
    if (record.kind == wire::Kind::Output) {
      if (onOutput) onOutput(record.get(wire::Field::Index) == 2 ? 2 : 1, record.text);
      record = {.kind = wire::Kind::Tick, .time = record.time};
      changed = true;
    } else if (record.kind == wire::Kind::RunStart) {
      values.assign(record.values.begin(), record.values.end());
      for (std::size_t i = 0; i < values.size(); ++i)
        if (record.fields[i] == wire::Field::Flags) values[i] &= ~std::uint64_t{wire::kKeepsOutput};
      record.values = values;
      changed = true;
    }
    encoder.add(record);
  });
  if (!whole) return {};
  if (changed) frame = wire::FramePacker().pack(encoder.take());
  return frame;
}

}  // namespace bufscope
