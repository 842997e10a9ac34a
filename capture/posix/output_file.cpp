#include "capture/posix/output_file.h"

#include <fcntl.h>

#include <sys/file.h>
#include <cerrno>
#include <cstdio>

#include "capture/posix/files.h"

namespace bufscope::posix {

namespace fs = std::filesystem;

namespace {

/// A byte that no file reaches and SQLite does not lock.
struct flock claimOf(short type) {
  struct flock range {};
  range.l_type = type;
  range.l_start = off_t{1} << 62;
  range.l_len = 1;
  return range;
}

bool isClaimed(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct flock range = claimOf(F_RDLCK);
  return file && fcntl(file.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

fs::path draftOf(fs::path destination, int attempt) {
  if (attempt > 0) destination += attempt == 1 ? ".partial" : ".partial" + std::to_string(attempt);
  return destination;
}

}  // namespace

OutputFile::OutputFile(const fs::path& destination, IfBusy ifBusy) {
  if (claim(destination)) return;
  if (ifBusy == IfBusy::Refuse)
    throw std::runtime_error("cannot write " + destination.string() +
                             ": another bufscope is writing it");
  // Never in place of a file that the user did not name.
  for (int number = 2;; ++number) {
    fs::path other = destination.parent_path() / destination.stem();
    other += "-" + std::to_string(number) + destination.extension().string();
    if (std::error_code error; fs::exists(other, error) || !claim(other)) continue;
    detourNotice_ = "another bufscope is writing " + destination.string() +
                    ", so this run goes into " + other.string();
    return;
  }
}

bool OutputFile::claim(const fs::path& destination) {
  const std::string refusal = "cannot write " + destination.string();
  std::error_code error;
  const fs::file_status existing = fs::status(destination, error);
  if (fs::exists(existing)) {
    if (!fs::is_regular_file(existing))
      throw std::runtime_error(refusal + ": it is not a regular file");
    if (access(destination.c_str(), W_OK) != 0) throwErrno(refusal);
  }
  // A link keeps pointing where it did.
  destination_ = fs::exists(existing) ? fs::canonical(destination) : fs::absolute(destination);

  // So that of two which start together, one sees the other's claim.
  const Descriptor folder(open(destination_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  for (int tries = 0;
       tries < 100 && flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries)
    usleep(10'000);
  for (int attempt = 0; attempt < 2 || fs::exists(draftOf(destination_, attempt), error); ++attempt)
    if (isClaimed(draftOf(destination_, attempt))) return false;
  for (int attempt = 0; !claim_; ++attempt) {
    path_ = draftOf(destination_, attempt);
    claim_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!claim_ && errno != EEXIST) throwErrno(refusal);
  }
  struct flock range = claimOf(F_WRLCK);
  fcntl(claim_.get(), F_OFD_SETLK, &range);
  if (fs::exists(existing)) fs::permissions(path_, existing.permissions(), error);
  return true;
}

// Not by closing, which would drop SQLite's locks on the file.
void OutputFile::release() {
  struct flock range = claimOf(F_UNLCK);
  fcntl(claim_.get(), F_OFD_SETLK, &range);
}

OutputFile::~OutputFile() {
  if (!kept_) unlink(path_.c_str());
}

void OutputFile::commit() {
  kept_ = true;
  if (path_ == destination_) return;
  // The old file goes only once the new one is on the disk.
  if (fsync(claim_.get()) != 0 || std::rename(path_.c_str(), destination_.c_str()) != 0)
    throwErrno("cannot move " + path_.string() + " to " + destination_.string());
  path_ = destination_;
}

}  // namespace bufscope::posix
