#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <string>

#include "capture/posix/files.h"

namespace bufscope {

/// A bufscope-target, here or on a board, as a socket that gives its stream and takes requests.
class StreamSource {
 public:
  StreamSource() = default;
  StreamSource(const StreamSource&) = delete;
  virtual ~StreamSource() = default;

  int stream() const { return socket_.get(); }
  /// One of the bytes of stream_format.h. Safe in a signal handler.
  void request(std::uint8_t what) const {
    const int saved = errno;
    send(socket_.get(), &what, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    errno = saved;
  }
  /// The stream says that the program runs on, so finish() must not wait for its end.
  virtual void noteDetached() {}
  /// Lets it go, once the stream has been read. Gives the reason if that ended early, and is known.
  virtual std::string finish() = 0;

 protected:
  posix::Descriptor socket_;
};

}  // namespace bufscope
