#include "model/stream/spool.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <sys/statvfs.h>
#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace bufscope {

namespace {

/// The session needs the disk more.
bool leavesRoom(int file) {
  constexpr std::uint64_t kReserve = 32 << 20;
  struct statvfs disk {};
  return fstatvfs(file, &disk) != 0 || std::uint64_t{disk.f_bavail} * disk.f_frsize > kReserve;
}

}  // namespace

Spool::Spool(int socket, const std::filesystem::path& directory) : socket_(socket) {
  std::string name = directory / ".bufscope-spool-XXXXXX";
  file_ = posix::Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (file_) unlink(name.c_str());
  filler_ = std::thread([this] { fill(); });
}

Spool::~Spool() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  changed_.notify_all();
  shutdown(socket_, SHUT_RD);
  filler_.join();
}

void Spool::fill() {
  std::string bytes(1 << 16, '\0');
  for (;;) {
    const ssize_t size = TEMP_FAILURE_RETRY(::read(socket_, bytes.data(), bytes.size()));
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return overflow_.empty() || ended_; });
    // Once all has been taken, the file's room is used again.
    if (taken_ == written_) taken_ = written_ = 0;
    if (size <= 0)
      ended_ = true;
    else if (ended_)
      continue;  // Drained to the end, or a sender that waits for room would never wake.
    else if (leavesRoom(file_.get()) && pwrite(file_.get(), bytes.data(), size, written_) == size)
      written_ += size;
    else
      overflow_.assign(bytes.data(), size);
    changed_.notify_all();
    if (ended_) return;
  }
}

std::optional<double> Spool::caughtUp() {
  const std::lock_guard lock(mutex_);
  if (!ended_) return std::nullopt;
  waitingAtEnd_ = std::max<off_t>({waitingAtEnd_, written_ - taken_, 1});
  return 1 - static_cast<double>(written_ - taken_) / static_cast<double>(waitingAtEnd_);
}

std::size_t Spool::read(void* into, std::size_t size) {
  auto* out = static_cast<char*>(into);
  std::size_t done = 0;
  std::unique_lock lock(mutex_);
  while (done < size) {
    changed_.wait(lock, [this] { return taken_ < written_ || !overflow_.empty() || ended_; });
    if (taken_ < written_) {
      const ssize_t got =
          pread(file_.get(), out + done, std::min<off_t>(size - done, written_ - taken_), taken_);
      if (got <= 0) posix::throwErrno("cannot read the spooled capture");
      taken_ += got;
      done += got;
    } else if (!overflow_.empty()) {
      const std::size_t got = overflow_.copy(out + done, size - done);
      overflow_.erase(0, got);
      done += got;
      changed_.notify_all();
    } else {
      break;
    }
  }
  return done;
}

}  // namespace bufscope
