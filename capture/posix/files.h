#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

// The few things about files that both bufscope-target and the desktop side need.
namespace bufscope::posix {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void reset() {
    if (number_ >= 0) close(std::exchange(number_, -1));
  }

 private:
  int number_ = -1;
};

/// Throws std::system_error for errno. Its text is "`what`: the cause".
[[noreturn]] void throwErrno(const std::string& what);

/// False, with errno set, if not all of it could be written.
bool writeAll(int descriptor, std::string_view bytes);
/// Fewer than `size` bytes only at the end of the input or after an error.
std::size_t readUpTo(int descriptor, void* into, std::size_t size);
std::string readAll(int descriptor);

/// The end to read from, then the end to write to. Like those below, they close at exec.
std::pair<Descriptor, Descriptor> makePipe();
std::pair<Descriptor, Descriptor> makeSocketPair();
void setNonBlocking(int descriptor);

/// From the kernel's generator.
std::string randomHex(std::size_t length);

/// The folder of the running program.
std::filesystem::path programDirectory();

/// bufscope's folder in the user's cache, which may not exist yet. Empty if the user has no cache.
std::filesystem::path cacheDirectory();

/// A folder that only this user can enter, removed with all that is in it.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// For a reader that may have gone, such as `head`: that raises no SIGPIPE.
void writeQuietly(int descriptor, std::string_view text);

}  // namespace bufscope::posix
