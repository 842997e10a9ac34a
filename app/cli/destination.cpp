#include "app/cli/destination.h"

#include <fcntl.h>

#include <sys/stat.h>
#include <charconv>
#include <cstdlib>

namespace bufscope {
namespace {

/// These may lead to a regular file, such as a CI job's log, that others are writing to as well.
std::optional<int> descriptorNamed(std::string_view name) {
  if (name == "-" || name == "/dev/stdout") return STDOUT_FILENO;
  if (name == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!name.starts_with(folder)) continue;
    int number = 0;
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + folder.size(), end, number);
    if (parsed.ec == std::errc() && parsed.ptr == end) return number;
  }
  return std::nullopt;
}

}  // namespace

Destination::Destination(const std::string& name, int fallback)
    : refusal_("cannot write " + (name.empty() ? "the report" : name)) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(name, ignored);
  if (const auto number = name.empty() ? fallback : descriptorNamed(name)) {
    descriptor_ = posix::Descriptor(fcntl(*number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  } else {
    if (!exists(status) || is_regular_file(status)) file_.emplace(name);
    const char* path = file_ ? file_->path().c_str() : name.c_str();
    descriptor_ = posix::Descriptor(open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY));
  }
  if (!descriptor_) posix::throwErrno(refusal_);
}

bool Destination::takesColour() const {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor_.get()) != 0 && std::getenv("NO_COLOR") == nullptr &&
         terminal != nullptr && std::string_view(terminal) != "dumb";
}

bool Destination::isSameAs(int descriptor) const {
  struct stat own {};
  struct stat other {};
  return fstat(descriptor_.get(), &own) == 0 && fstat(descriptor, &other) == 0 &&
         own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

void Destination::write(std::string_view text) {
  constexpr std::size_t kBatchBytes = 1 << 16;
  pending_ += text;
  if (pending_.size() >= kBatchBytes) flush();
}

void Destination::flush() {
  if (!posix::writeAll(descriptor_.get(), pending_)) posix::throwErrno(refusal_);
  pending_.clear();
}

void Destination::finish() {
  flush();
  descriptor_.reset();
  if (file_) file_->commit();
}

}  // namespace bufscope
