#pragma once

#include <filesystem>

#include "capture/posix/files.h"

namespace bufscope::posix {

/// A file being written that must not cost the user the one it replaces. It is written in place if
/// there is none, so that it is found there even after a SIGKILL, and as "NAME.partial" otherwise.
class OutputFile {
 public:
  /// What to do if another bufscope is writing that destination.
  enum class IfBusy { Refuse, TakeAnotherName };

  /// Creates it, empty. Throws std::runtime_error if `destination` cannot be written.
  explicit OutputFile(const std::filesystem::path& destination, IfBusy ifBusy = IfBusy::Refuse);
  OutputFile(const OutputFile&) = delete;
  /// Removes the file, unless it was committed or left.
  ~OutputFile();

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& destination() const { return destination_; }
  /// A sentence for the user if it has taken another name, or else empty.
  const std::string& detourNotice() const { return detourNotice_; }

  /// Moves it to its destination, which path() then is.
  void commit();
  /// Keeps it where it is, for a failure after which it still holds something of use.
  void leave() { kept_ = true; }
  /// Lets others replace it, which they otherwise may only once this object has gone.
  void release();

 private:
  /// False if it is busy.
  bool claim(const std::filesystem::path& destination);

  Descriptor claim_;
  std::string detourNotice_;
  std::filesystem::path destination_;
  std::filesystem::path path_;
  bool kept_ = false;
};

}  // namespace bufscope::posix
