#include "capture/target/stream_writer.h"

#include <sys/socket.h>
#include <cerrno>

#include "capture/posix/files.h"
#include "capture/wire/clock.h"
#include "capture/wire/stream_format.h"

namespace bufscope::target {
namespace {

constexpr std::size_t kFrameBytes = 256 << 10;

}  // namespace

StreamWriter::StreamWriter(int descriptor) : descriptor_(descriptor) {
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
  if (hasUnflushed()) addFrame(encoder_.take());
}

void StreamWriter::end() {
  flush();
  ended_ = true;
  shutdown(descriptor_, SHUT_WR);
}

void StreamWriter::addFrame(std::string_view plain) {
  if (failure_ != 0 || ended_) return;
  const std::string_view frame = packer_.pack(plain);
  if (frame.empty()) failure_ = ENOMEM;
  write(frame);
}

void StreamWriter::write(std::string_view bytes) {
  if (!posix::writeAll(descriptor_, bytes)) failure_ = errno;
}

}  // namespace bufscope::target
