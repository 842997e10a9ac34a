#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "capture/link/channel.h"
#include "model/remote/dialer.h"
#include "model/stream/source.h"

namespace bufscope {

struct RemoteJob {
  std::uint64_t bits = 0;  ///< link::Job.
  // Only ssh may choose these.
  std::string directory;
  std::vector<std::string> arguments;  ///< Of `bufscope-target serve`.
};

/// A run on a board. A thread keeps the link up, and passes on each byte of the stream exactly
/// once.
class RemoteTarget : public StreamSource {
 public:
  /// Throws std::runtime_error for options that make no sense. Other failures come from finish().
  RemoteTarget(const RemoteOptions& options, const RemoteJob& job, LinkListener listener);
  ~RemoteTarget() override;

  std::string finish() override;

  struct Piece {
    std::uint64_t fileSize = 0;  ///< 0 if the file cannot be had.
    std::string bytes;           ///< Perhaps fewer than were asked for, or none.
  };
  /// Waits for a part of a module that the program loaded. For one thread at a time.
  Piece fetch(const std::string& path, std::uint64_t offset, std::size_t size);
  void tell(const std::string& text) const { listener_({LinkStatus::State::Up, text}); }

 private:
  void work();
  void keepLinked();
  void runConnection(link::Channel& channel);
  void sendPending(link::Channel& channel);
  void take(const link::Message& message);
  void weighFault(const link::Channel& channel);
  std::string faultText(const link::Channel& channel) const;
  void takeData(const link::Message& data);
  /// Takes requests meanwhile. Throws Error when it is time to give up.
  bool waitFor(pollfd input, int milliseconds);
  void takeRequest(std::uint8_t request);

  RemoteOptions options_;
  std::uint64_t job_;
  LinkListener listener_;
  std::uint64_t run_;
  std::string token_;
  std::unique_ptr<Dialer> dialer_;
  posix::Descriptor inner_;  ///< The thread's end of the socket.

  // The thread's own.
  std::uint64_t received_ = 0;
  bool whole_ = false;
  bool detaches_ = false;
  std::uint64_t stops_ = 0;
  std::uint64_t stoppedAt_ = 0;
  std::uint64_t finishingAt_ = 0;
  std::uint64_t lastHeard_ = 0;
  std::uint64_t downSince_ = 0;
  int faults_ = 0;     ///< Connections that ended in one since the board last said something.
  std::string cause_;  ///< Why the last attempt failed.
  /// What has been said on the present connection.
  struct Sent {
    bool greeted = false;
    bool fetch = false;
    bool detach = false;
    bool done = false;
    std::uint64_t ack = 0;
    std::uint64_t stops = 0;
  } alreadySent_;

  std::mutex mutex_;
  std::condition_variable answered_;
  std::optional<link::Message> wanted_;
  Piece piece_;
  bool ended_ = false;
  std::string failure_;
  std::thread thread_;
};

}  // namespace bufscope
