#include "model/stream/frames.h"

#include <fmt/format.h>

#include <cstring>

#include "capture/wire/stream_format.h"
#include "model/data/error.h"

namespace bufscope {

void checkStreamVersion(std::uint64_t version, const std::string& name) {
  if (version > wire::kStreamVersion)
    throw Error(
        fmt::format("{} has capture format {} and needs a newer bufscope; this one reads up to {}",
                    name, version, wire::kStreamVersion));
}

FrameReader::FrameReader(ByteSource source, const std::string& name) : source_(std::move(source)) {
  wire::StreamHeader header;
  if (source_(&header, sizeof header) != sizeof header || header.magic != wire::kStreamMagic)
    throw Error(name + " is not a bufscope session or capture");
  checkStreamVersion(version_ = header.version, name);
}

std::optional<std::string> FrameReader::next() {
  wire::FrameHeader header;
  if (source_(&header, sizeof header) != sizeof header) return std::nullopt;
  if (header.packedBytes > wire::kMaxFrameBytes)
    return std::string(reinterpret_cast<const char*>(&header), sizeof header);
  std::string frame(sizeof header + header.packedBytes, '\0');
  std::memcpy(frame.data(), &header, sizeof header);
  if (source_(frame.data() + sizeof header, header.packedBytes) != header.packedBytes)
    return std::nullopt;
  return frame;
}

}  // namespace bufscope
