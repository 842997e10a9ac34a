#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace bufscope::link {

enum class Role : std::uint8_t { Inspector, Board };

/// One end of a TLS connection with a pre-shared key. It touches no socket.
class Tls {
 public:
  /// Both ends must have the same `secret`. What is to be sent is appended to `output`.
  Tls(Role role, std::string_view secret, std::string& output);
  ~Tls();

  /// Goes on with the handshake, or appends what `bytes` decrypt to. False, for good, if they are
  /// not from one who has the secret.
  bool receive(std::string_view bytes, std::string& plain);
  bool isEstablished() const;
  /// Only once it is established.
  void send(std::string_view plain);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bufscope::link
