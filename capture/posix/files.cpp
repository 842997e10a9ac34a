#include "capture/posix/files.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace bufscope::posix {

void throwErrno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

std::size_t readUpTo(int descriptor, void* into, std::size_t size) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t got = read(descriptor, static_cast<char*>(into) + done, size - done);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) break;
    done += got;
  }
  return done;
}

std::string readAll(int descriptor) {
  std::string all;
  std::array<char, 1 << 16> bytes;
  while (const std::size_t size = readUpTo(descriptor, bytes.data(), bytes.size()))
    all.append(bytes.data(), size);
  return all;
}

std::pair<Descriptor, Descriptor> makePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throwErrno("cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::pair<Descriptor, Descriptor> makeSocketPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throwErrno("cannot make a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void setNonBlocking(int descriptor) {
  fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK);
}

// Not std::random_device, which would need a newer glibc than anything else here.
std::string randomHex(std::size_t length) {
  std::string text(length, '\0');
  const Descriptor source(open("/dev/urandom", O_RDONLY | O_CLOEXEC));
  if (readUpTo(source.get(), text.data(), length) != length) throwErrno("cannot read /dev/urandom");
  for (char& digit : text) digit = "0123456789abcdef"[digit & 15];
  return text;
}

std::filesystem::path cacheDirectory() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "bufscope";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".cache/bufscope" : "";
}

std::filesystem::path programDirectory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

TemporaryDirectory::TemporaryDirectory() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string pattern = parent + "/bufscope-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throwErrno("cannot make a temporary folder in " + parent);
  path_ = std::filesystem::absolute(pattern);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void writeQuietly(int descriptor, std::string_view text) {
  sigset_t pipe;
  sigset_t before;
  sigemptyset(&pipe);
  sigaddset(&pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe, &before);
  const timespec noWait{};
  if (!writeAll(descriptor, text)) sigtimedwait(&pipe, nullptr, &noWait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace bufscope::posix
