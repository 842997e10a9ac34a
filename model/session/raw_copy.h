#pragma once

#include <filesystem>
#include <string_view>

#include "capture/posix/output_file.h"

namespace bufscope {

/// On a nearly full disk a session has no room, but its raw capture, which opens the same, is far
/// smaller. This writes that to the output, while the session is made elsewhere.
class RawCopy {
 public:
  static bool isNeededFor(const std::filesystem::path& file);

  explicit RawCopy(const posix::OutputFile& output);

  /// Throws std::system_error if the disk is full.
  void add(std::string_view frame);

  /// Puts the finished session in its place, if there is room for that.
  void replaceWith(const std::filesystem::path& session) const;

 private:
  const posix::OutputFile& output_;
  posix::Descriptor file_;
};

}  // namespace bufscope
