#pragma once

#include <cstdint>
#include <string>

namespace bufscope {

/// A file open for reading. Paths come from untrusted captures, so a FIFO, which would block, or a
/// device, which can act on being opened, is refused.
class RegularFile {
 public:
  explicit RegularFile(const std::string& path);
  RegularFile(const RegularFile&) = delete;
  RegularFile& operator=(const RegularFile&) = delete;
  ~RegularFile();

  bool isOpen() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  std::uint64_t size() const { return size_; }

  /// Fills `bytes` from the start of the file. False if the file is shorter or unreadable.
  bool read(std::string& bytes) const;

 private:
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace bufscope
