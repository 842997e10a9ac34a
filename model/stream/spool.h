#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "capture/posix/files.h"

namespace bufscope {

/// Takes a socket's bytes as fast as they come and keeps them in a nameless file, so that the
/// program never waits for the analysis. If the disk is nearly full, the sender waits instead.
class Spool {
 public:
  Spool(int socket, const std::filesystem::path& directory);
  /// Shuts the socket for reading, which makes the sender's writes fail.
  ~Spool();

  /// Waits for the bytes. Gives fewer only at the end.
  std::size_t read(void* into, std::size_t size);

  /// Whether the sender has closed its end. Any thread may ask.
  bool hasEnded() const { return ended_; }
  /// How much of what was waiting when the stream ended has been read. Empty before that end.
  std::optional<double> caughtUp();

 private:
  void fill();

  int socket_;
  posix::Descriptor file_;
  std::mutex mutex_;
  std::condition_variable changed_;
  off_t written_ = 0;
  off_t taken_ = 0;
  off_t waitingAtEnd_ = 0;
  std::string overflow_;  ///< Comes after what is in the file.
  std::atomic<bool> ended_ = false;
  std::thread filler_;
};

}  // namespace bufscope
