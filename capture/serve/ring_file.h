#pragma once

#include <cstdint>
#include <string>

#include "capture/posix/files.h"

namespace bufscope::serve {

/// The part of a stream that the inspector has not confirmed, in a nameless file of bounded size.
class RingFile {
 public:
  /// Throws std::system_error if there is no place for it.
  explicit RingFile(std::uint64_t capacity);

  std::uint64_t begin() const { return begin_; }
  std::uint64_t end() const { return end_; }
  /// Whether at most half of its room is taken.
  bool isAtMostHalfFull() const { return end_ - begin_ <= capacity_ / 2; }

  /// False if there is no room, within the capacity or on the disk. An empty one has room for all.
  bool append(std::string_view bytes);
  /// At most `size` bytes. `position` lies between begin() and end().
  std::string read(std::uint64_t position, std::size_t size) const;
  void dropBefore(std::uint64_t position);

 private:
  bool write(std::uint64_t position, std::string_view bytes);

  posix::Descriptor file_;
  std::uint64_t capacity_;
  std::uint64_t origin_ = 0;  ///< A position that lies at the file's start.
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
  std::string inMemory_;  ///< If it is not empty, it is all, since the file would not take it.
};

}  // namespace bufscope::serve
