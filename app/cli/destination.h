#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "capture/posix/files.h"
#include "capture/posix/output_file.h"

namespace bufscope {

/// Where a report or an export goes. A regular file is replaced only once all has been written;
/// a pipe, a device, "-" and a name for an open descriptor, such as /dev/stdout, are written to.
class Destination {
 public:
  /// Takes `fallback`, an open descriptor, if `name` is empty. Throws if it cannot be written.
  explicit Destination(const std::string& name, int fallback = STDOUT_FILENO);

  bool takesColour() const;
  /// Whether what is written to that descriptor would end up in the same place.
  bool isSameAs(int descriptor) const;
  void write(std::string_view text);
  void finish();

 private:
  void flush();

  std::string refusal_;
  std::optional<posix::OutputFile> file_;
  posix::Descriptor descriptor_;
  std::string pending_;
};

}  // namespace bufscope
