#pragma once

#include <array>

#include "capture/posix/files.h"
#include "capture/target/stream_writer.h"

namespace bufscope::target {

enum class OutputMode : std::uint8_t {
  Untouched,
  Terminal,  ///< Into the stream only. The program sees a terminal, and has no input.
  Pipe,      ///< The same, but it sees pipes.
  Tee,       ///< Into the stream, and on to this process's own stdout and stderr.
};

/// Copies what the program writes to stdout and stderr into the stream.
class OutputTap {
 public:
  OutputTap(StreamWriter& stream, OutputMode mode);

  /// In the child, before exec.
  void redirect() const;
  /// Readable when drain() has something to do, or -1.
  int descriptor(std::size_t index) const { return channels_.at(index).ours.get(); }
  /// Takes what has been written, up to a bound, and says whether there may be more.
  bool drain();

 private:
  struct Channel {
    int number;
    posix::Descriptor ours;
    posix::Descriptor theirs;
  };

  void keep(int number, std::string_view bytes);

  StreamWriter& stream_;
  OutputMode mode_;
  std::array<Channel, 2> channels_{{{STDOUT_FILENO}, {STDERR_FILENO}}};
  std::uint64_t kept_ = 0;
};

}  // namespace bufscope::target
