#include "capture/link/channel.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace bufscope::link {
namespace {

std::string ownHello() { return encode({Type::Hello, kMagic, kVersion, BUFSCOPE_VERSION}); }

bool failedForGood(ssize_t result) { return result < 0 && errno != EAGAIN && errno != EINTR; }

}  // namespace

Channel::Channel(posix::Descriptor socket, Role role, std::string token)
    : socket_(std::move(socket)), role_(role), token_(std::move(token)) {
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (role == Role::Inspector) output_ = ownHello();
}

void Channel::send(const Message& message) {
  if (isBroken()) return;
  if (tls_ && tls_->isEstablished())
    tls_->send(encode(message));
  else
    keptBack_ += encode(message);
  lastSent_ = wire::now();
}

pollfd Channel::interest() const {
  return {socket_.get(),
          static_cast<short>((hasRoom() ? POLLIN : 0) | (output_.empty() ? 0 : POLLOUT)), 0};
}

void Channel::flush() {
  if (output_.empty()) return;
  const ssize_t sent =
      ::send(socket_.get(), output_.data(), output_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  // What the other side said before it closed is still to be read.
  output_.erase(0, failedForGood(sent) ? output_.size() : std::max<ssize_t>(sent, 0));
}

void Channel::exchange() {
  if (isBroken()) return;
  flush();
  if (!hasRoom()) return;
  std::array<char, 1 << 16> bytes;
  const ssize_t got = recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  ended_ = got == 0 || failedForGood(got);
  if (got <= 0) return;
  const std::string_view arrived(bytes.data(), got);
  tls_ ? decrypt(*tls_, arrived) : takeGreeting(arrived);
  // An answer, or the alert that tells the other side why this one gives up.
  flush();
}

void Channel::takeGreeting(std::string_view bytes) {
  greetingBytes_ += bytes;
  const auto type = static_cast<Type>(greetingBytes_[0]);
  const bool isRefusal = type == Type::Refused && role_ == Role::Inspector;
  const bool hasHeader = greetingBytes_.size() >= kHeaderBytes;
  const std::size_t size = hasHeader ? decodeHeader(greetingBytes_.data(), greeting_) : 0;
  const bool isHello = type == Type::Hello && (!hasHeader || greeting_.first == kMagic);
  if (size > kMaxGreeting || !(isHello || isRefusal)) fault_ = Fault::Garbage;
  if (isBroken() || greetingBytes_.size() < kHeaderBytes + size) return;

  greeting_.text = greetingBytes_.substr(kHeaderBytes, size);
  if (role_ == Role::Board) output_ = ownHello();
  if (isRefusal || greeting_.second != kVersion) {
    fault_ = isRefusal ? Fault::Refusal : Fault::OtherVersion;
    return;
  }
  // Both greetings are in the key, so a change to either fails the handshake.
  const std::string theirs = encode(greeting_);
  const std::string greetings = role_ == Role::Board ? theirs + ownHello() : ownHello() + theirs;
  decrypt(tls_.emplace(role_, greetings + token_, output_),
          std::string_view(greetingBytes_).substr(theirs.size()));
}

void Channel::decrypt(Tls& tls, std::string_view bytes) {
  const std::size_t before = input_.size();
  const bool wasSecure = tls.isEstablished();
  if (!tls.receive(bytes, input_))
    fault_ = tls.isEstablished() ? Fault::Changed : Fault::WrongToken;
  else if (tls.isEstablished())
    tls.send(std::exchange(keptBack_, {}));
  if (input_.size() > before || wasSecure != tls.isEstablished()) lastHeard_ = wire::now();
}

std::optional<Message> Channel::take(bool whole) {
  if (input_.size() < kHeaderBytes) return std::nullopt;
  Message message;
  const std::size_t size = decodeHeader(input_.data(), message);
  if (size > maxText()) fault_ = Fault::Garbage;
  if (size > maxText() || (whole && input_.size() < kHeaderBytes + size)) return std::nullopt;
  message.text = input_.substr(kHeaderBytes, size);
  input_.erase(0, kHeaderBytes + size);
  return message;
}

std::optional<Message> Channel::next() { return take(true); }

std::optional<Message> Channel::remainder() { return take(false); }

}  // namespace bufscope::link
