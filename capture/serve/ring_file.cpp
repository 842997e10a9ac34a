#include "capture/serve/ring_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>

namespace bufscope::serve {

RingFile::RingFile(std::uint64_t capacity) : capacity_(capacity) {
  const char* chosen = std::getenv("TMPDIR");
  // /var/tmp comes first, since a board's /tmp is often its memory.
  for (const char* folder : {chosen, "/var/tmp", "/tmp", "/dev/shm"}) {
    if (folder == nullptr || *folder == '\0') continue;
    std::string name = std::string(folder) + "/bufscope-spool-XXXXXX";
    file_ = posix::Descriptor(mkostemp(name.data(), O_CLOEXEC));
    if (!file_) continue;
    unlink(name.c_str());
    return;
  }
  posix::throwErrno("cannot make a spool file; set TMPDIR to a folder that can be written");
}

bool RingFile::write(std::uint64_t position, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::uint64_t offset = (position - origin_) % capacity_;
    const ssize_t written =
        pwrite(file_.get(), bytes.data(), std::min<std::uint64_t>(bytes.size(), capacity_ - offset),
               offset);
    if (written <= 0) return false;
    bytes.remove_prefix(written);
    position += written;
  }
  return true;
}

bool RingFile::append(std::string_view bytes) {
  const bool empty = begin_ == end_;
  // While the link keeps up, only the file's first pages are ever written.
  if (empty) {
    origin_ = end_;
    inMemory_.clear();
  }
  if (!inMemory_.empty()) return false;
  if (end_ - begin_ + bytes.size() > capacity_ || !write(end_, bytes)) {
    if (!empty) return false;
    inMemory_ = bytes;
  }
  end_ += bytes.size();
  return true;
}

std::string RingFile::read(std::uint64_t position, std::size_t size) const {
  if (!inMemory_.empty()) return inMemory_.substr(position - origin_, size);
  const std::uint64_t offset = (position - origin_) % capacity_;
  std::string bytes(std::min<std::uint64_t>({size, end_ - position, capacity_ - offset}), '\0');
  if (pread(file_.get(), bytes.data(), bytes.size(), offset) != std::ssize(bytes))
    posix::throwErrno("cannot read the spool file");
  return bytes;
}

void RingFile::dropBefore(std::uint64_t position) { begin_ = std::clamp(position, begin_, end_); }

}  // namespace bufscope::serve
