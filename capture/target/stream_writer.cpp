#include "capture/target/stream_writer.h"

#include <zstd.h>

#include <cerrno>
#include <cstring>

#include "capture/posix/files.h"
#include "capture/wire/clock.h"
#include "capture/wire/stream_format.h"

namespace bufscope::target {
namespace {

constexpr std::size_t kFrameBytes = 256 << 10;

}  // namespace

StreamWriter::StreamWriter(int descriptor)
    : descriptor_(descriptor), compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
  const wire::StreamHeader header;
  write({reinterpret_cast<const char*>(&header), sizeof header});
}

void StreamWriter::add(const wire::Record& record) {
  encoder_.add(record);
  lastTime_ = record.time;
  if (encoder_.size() >= kFrameBytes) flush();
}

void StreamWriter::add(wire::Kind kind, std::uint32_t process,
                       std::initializer_list<std::pair<wire::Field, std::uint64_t>> fields,
                       std::string_view text) {
  std::vector<wire::Field> names;
  std::vector<std::uint64_t> values;
  for (const auto& [name, value] : fields) {
    names.push_back(name);
    values.push_back(value);
  }
  add({.kind = kind,
       .process = process,
       .time = wire::now(),
       .fields = names,
       .values = values,
       .text = text.substr(0, wire::kMaxText)});
}

void StreamWriter::flush() {
  if (!hasUnflushed()) return;
  const std::string plain = encoder_.take();
  if (failure_ != 0) return;
  wire::FrameHeader header{.plainBytes = static_cast<std::uint32_t>(plain.size())};
  packed_.resize(sizeof header + ZSTD_compressBound(plain.size()));
  const std::size_t size =
      ZSTD_compress2(compressor_.get(), packed_.data() + sizeof header,
                     packed_.size() - sizeof header, plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) {
    failure_ = ENOMEM;
    return;
  }
  header.packedBytes = static_cast<std::uint32_t>(size);
  std::memcpy(packed_.data(), &header, sizeof header);
  write({packed_.data(), sizeof header + size});
}

void StreamWriter::write(std::string_view bytes) {
  if (!posix::writeAll(descriptor_, bytes)) failure_ = errno;
}

}  // namespace bufscope::target
