#pragma once

#include <poll.h>

#include <optional>

#include "capture/link/message.h"
#include "capture/posix/files.h"

namespace bufscope::link {

/// A type's byte, the text's size in 32 bits, `first`, `second`, and the text.
std::string encode(const Message& message);
inline constexpr std::size_t kHeaderBytes = 21;
/// Fills in all but the text from kHeaderBytes bytes, and gives the text's size.
std::size_t decodeHeader(const char* header, Message& message);

/// Messages over a socket, which is never waited for. The other side is not trusted.
class Channel {
 public:
  /// Until allow(), it takes only a Hello, of at most kMaxGreeting.
  explicit Channel(posix::Descriptor socket);
  void allow(std::size_t maxText) { maxText_ = maxText; }

  void send(const Message& message);
  std::size_t unsent() const { return output_.size(); }
  pollfd interest() const;
  /// Writes and reads what the socket takes and has.
  void exchange();
  std::optional<Message> next();
  /// Once it is broken and next() has no more: as much of another message as has arrived.
  std::optional<Message> remainder();

  bool isBroken() const { return broken_; }
  /// It broke on bytes that are no message, or on one that is too long.
  bool gotGarbage() const { return garbage_; }
  /// On the clock of wire::now().
  std::uint64_t lastHeard() const { return lastHeard_; }
  bool owesHeartbeat() const { return wire::now() - lastSent_ >= kHeartbeat && output_.empty(); }

 private:
  std::size_t room() const;
  std::optional<Message> take(bool whole);

  posix::Descriptor socket_;
  std::optional<std::size_t> maxText_;
  std::string input_;
  std::string output_;
  std::uint64_t lastHeard_ = wire::now();
  std::uint64_t lastSent_ = lastHeard_;
  bool broken_ = false;
  bool garbage_ = false;
};

}  // namespace bufscope::link
