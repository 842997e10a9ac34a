#include "model/session/raw_copy.h"

#include <fcntl.h>

#include "capture/wire/stream_format.h"

namespace bufscope {

bool RawCopy::isNeededFor(const std::filesystem::path& file) {
  // A session's log holds each page again before the file does.
  constexpr std::uintmax_t kLeastRoom = 8 << 20;
  std::error_code error;
  return std::filesystem::space(file, error).available < kLeastRoom;
}

RawCopy::RawCopy(const posix::OutputFile& output)
    : output_(output), file_(open(output.path().c_str(), O_WRONLY | O_CLOEXEC)) {
  const wire::StreamHeader header;
  add({reinterpret_cast<const char*>(&header), sizeof header});
}

void RawCopy::add(std::string_view frame) {
  if (!posix::writeAll(file_.get(), frame))
    posix::throwErrno("cannot write " + output_.path().string());
}

void RawCopy::replaceWith(const std::filesystem::path& session) const {
  namespace fs = std::filesystem;
  const fs::path draft = output_.path().string() + "." + posix::randomHex(8);
  std::error_code error;
  fs::copy_file(session, draft, error);
  if (!error) fs::permissions(draft, fs::status(output_.path()).permissions(), error);
  if (!error) fs::rename(draft, output_.path(), error);
  if (error) fs::remove(draft, error);
}

}  // namespace bufscope
