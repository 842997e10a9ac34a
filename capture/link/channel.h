#pragma once

#include <poll.h>

#include <optional>

#include "capture/link/message.h"
#include "capture/link/tls.h"
#include "capture/posix/files.h"

namespace bufscope::link {

/// Why a channel broke, if the connection did not simply end.
enum class Fault : std::uint8_t {
  None,
  Garbage,       ///< Bytes that are no message, or one that is too long.
  OtherVersion,  ///< greeting() tells which.
  Refusal,       ///< In place of a Hello, from a bridge. greeting() tells why.
  WrongToken,    ///< Or the handshake was changed on the way, which looks the same.
  Changed,       ///< Later bytes were.
};

/// Messages to and from one who has the same token, over a socket that is never waited for.
/// Nobody on the way can read or change them.
class Channel {
 public:
  Channel(posix::Descriptor socket, Role role, std::string token);
  Channel(const Channel&) = delete;

  /// The other side has proved that it has the token.
  bool isSecure() const { return tls_ && tls_->isEstablished(); }
  /// It is kept back until the channel is secure.
  void send(const Message& message);
  std::size_t unsent() const { return output_.size() + keptBack_.size(); }
  pollfd interest() const;
  /// Writes and reads what the socket takes and has.
  void exchange();
  std::optional<Message> next();
  /// Once it is broken and next() has no more: as much of another message as has arrived.
  std::optional<Message> remainder();

  bool isBroken() const { return ended_ || fault_ != Fault::None; }
  Fault fault() const { return fault_; }
  /// The other side's first message. Anybody may have written it.
  const Message& greeting() const { return greeting_; }
  /// When the other side last said something inside TLS, on the clock of wire::now().
  std::uint64_t lastHeard() const { return lastHeard_; }
  bool owesHeartbeat() const { return wire::now() - lastSent_ >= kHeartbeat && unsent() == 0; }

 private:
  std::size_t maxText() const { return role_ == Role::Board ? kMaxRequest : kMaxPiece; }
  bool hasRoom() const { return input_.size() < kHeaderBytes + maxText(); }
  void flush();
  void takeGreeting(std::string_view bytes);
  void decrypt(Tls& tls, std::string_view bytes);
  std::optional<Message> take(bool whole);

  posix::Descriptor socket_;
  Role role_;
  std::string token_;
  std::string greetingBytes_;
  Message greeting_;
  std::string input_;   ///< Decrypted.
  std::string output_;  ///< As it goes to the socket.
  std::string keptBack_;
  std::optional<Tls> tls_;
  std::uint64_t lastHeard_ = wire::now();
  std::uint64_t lastSent_ = lastHeard_;
  bool ended_ = false;
  Fault fault_ = Fault::None;
};

}  // namespace bufscope::link
