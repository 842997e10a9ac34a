#include "capture/link/channel.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace bufscope::link {

std::string encode(const Message& message) {
  std::string bytes(kHeaderBytes, static_cast<char>(message.type));
  const auto size = static_cast<std::uint32_t>(message.text.size());
  std::memcpy(&bytes[1], &size, sizeof size);
  std::memcpy(&bytes[5], &message.first, sizeof message.first);
  std::memcpy(&bytes[13], &message.second, sizeof message.second);
  return bytes + message.text;
}

std::size_t decodeHeader(const char* header, Message& message) {
  std::uint32_t size = 0;
  message.type = static_cast<Type>(header[0]);
  std::memcpy(&size, header + 1, sizeof size);
  std::memcpy(&message.first, header + 5, sizeof message.first);
  std::memcpy(&message.second, header + 13, sizeof message.second);
  return size;
}

Channel::Channel(posix::Descriptor socket) : socket_(std::move(socket)) {
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

void Channel::send(const Message& message) {
  output_ += encode(message);
  lastSent_ = wire::now();
}

std::size_t Channel::room() const {
  const std::size_t most = kHeaderBytes + maxText_.value_or(kMaxGreeting);
  return most - std::min(most, input_.size());
}

pollfd Channel::interest() const {
  return {socket_.get(),
          static_cast<short>((room() > 0 ? POLLIN : 0) | (output_.empty() ? 0 : POLLOUT)), 0};
}

void Channel::exchange() {
  const auto failed = [](ssize_t result) {
    return result < 0 && errno != EAGAIN && errno != EINTR;
  };
  if (broken_) return;
  if (!output_.empty()) {
    const ssize_t sent =
        ::send(socket_.get(), output_.data(), output_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    // What the other side said before it closed is still to be read.
    output_.erase(0, failed(sent) ? output_.size() : std::max<ssize_t>(sent, 0));
  }
  std::array<char, 1 << 16> bytes;
  if (room() == 0) return;
  const ssize_t got =
      recv(socket_.get(), bytes.data(), std::min(bytes.size(), room()), MSG_DONTWAIT);
  broken_ = got == 0 || failed(got);
  if (got <= 0) return;
  input_.append(bytes.data(), got);
  lastHeard_ = wire::now();
}

std::optional<Message> Channel::take(bool whole) {
  if (input_.empty() || garbage_) return std::nullopt;
  Message message;
  const bool hasHeader = input_.size() >= kHeaderBytes;
  const std::size_t size = hasHeader ? decodeHeader(input_.data(), message) : 0;
  garbage_ = size > maxText_.value_or(kMaxGreeting) ||
             (!maxText_ && (static_cast<Type>(input_[0]) != Type::Hello ||
                            (hasHeader && message.first != kMagic)));
  broken_ |= garbage_;
  if (garbage_ || !hasHeader || (whole && input_.size() < kHeaderBytes + size)) return std::nullopt;
  message.text = input_.substr(kHeaderBytes, size);
  input_.erase(0, kHeaderBytes + size);
  return message;
}

std::optional<Message> Channel::next() { return take(true); }

std::optional<Message> Channel::remainder() { return take(false); }

}  // namespace bufscope::link
