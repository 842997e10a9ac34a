#include "capture/posix/output_file.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>

#include "capture/posix/files.h"

namespace bufscope::posix {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& destination) {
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

  for (int attempt = 0;; ++attempt) {
    path_ = destination_;
    if (attempt > 0) path_ += attempt == 1 ? ".partial" : ".partial" + std::to_string(attempt);
    if (Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) break;
    if (errno != EEXIST) throwErrno(refusal);
  }
  if (fs::exists(existing)) fs::permissions(path_, existing.permissions(), error);
}

OutputFile::~OutputFile() {
  if (!kept_) unlink(path_.c_str());
}

void OutputFile::commit() {
  kept_ = true;
  if (path_ == destination_) return;
  // The old file goes only once the new one is on the disk.
  const Descriptor written(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!written || fsync(written.get()) != 0 ||
      std::rename(path_.c_str(), destination_.c_str()) != 0)
    throwErrno("cannot move " + path_.string() + " to " + destination_.string());
  path_ = destination_;
}

}  // namespace bufscope::posix
