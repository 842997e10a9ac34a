#pragma once

#include <netdb.h>

#include <memory>
#include <string>

namespace bufscope::link {

struct Address {
  std::string host;
  std::string port;

  std::string text() const;
};

/// Takes HOST:PORT, [IPV6]:PORT, HOST or PORT. What is left out is loopback, or kDefaultPort.
/// Throws std::runtime_error.
Address parseAddress(const std::string& text);

using Resolved = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;
/// Throws std::runtime_error.
Resolved resolve(const Address& address);

/// In numbers.
Address addressOf(const sockaddr* address, socklen_t size);

}  // namespace bufscope::link
