#include "capture/wire/packing.h"

#include <zstd.h>

#include <cstring>

#include "capture/wire/frame_codec.h"
#include "capture/wire/stream_format.h"

namespace bufscope::wire {

FramePacker::FramePacker() : compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
}

std::string_view FramePacker::pack(std::string_view plain) {
  FrameHeader header{.plainBytes = static_cast<std::uint32_t>(plain.size())};
  packed_.resize(sizeof header + ZSTD_compressBound(plain.size()));
  const std::size_t size =
      ZSTD_compress2(compressor_.get(), packed_.data() + sizeof header,
                     packed_.size() - sizeof header, plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) return {};
  header.packedBytes = static_cast<std::uint32_t>(size);
  std::memcpy(packed_.data(), &header, sizeof header);
  return {packed_.data(), sizeof header + size};
}

std::optional<std::string> unpackFrame(std::string_view frame) {
  FrameHeader header;
  if (frame.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, frame.data(), sizeof header);
  frame.remove_prefix(sizeof header);
  if (header.plainBytes > kMaxFrameBytes) return std::nullopt;
  std::string plain(header.plainBytes, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), frame.data(), frame.size()) != plain.size())
    return std::nullopt;
  return plain;
}

bool decodeFrame(std::string_view frame, const std::function<void(const Record&)>& visit) {
  const std::optional<std::string> plain = unpackFrame(frame);
  if (!plain) return false;
  FrameDecoder decoder(*plain);
  for (Record record; decoder.next(record);) visit(record);
  return !decoder.damaged();
}

}  // namespace bufscope::wire
