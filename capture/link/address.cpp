#include "capture/link/address.h"

#include <array>
#include <stdexcept>

#include "capture/link/message.h"

namespace bufscope::link {
namespace {

bool isNumber(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

std::string Address::text() const {
  return (host.find(':') != std::string::npos ? "[" + host + "]" : host) + ":" + port;
}

Address parseAddress(const std::string& text) {
  Address address{text, std::to_string(kDefaultPort)};
  const std::size_t colon = text.rfind(':');
  if (isNumber(text))
    address = {"", text};
  else if (colon != std::string::npos && (text.find(':') == colon || text[colon - 1] == ']'))
    address = {text.substr(0, colon), text.substr(colon + 1)};
  if (address.host.starts_with('[') && address.host.ends_with(']'))
    address.host = address.host.substr(1, address.host.size() - 2);
  if (text.empty() || address.host.find_first_of(" /@[]") != std::string::npos)
    throw std::runtime_error("'" + text + "' is not an address; write it as HOST:PORT");
  if (!isNumber(address.port) || address.port.size() > 5 || std::stoi(address.port) > 65535)
    throw std::runtime_error("the port in '" + text + "' is not a number up to 65535");
  if (address.host.empty()) address.host = "127.0.0.1";
  return address;
}

Resolved resolve(const Address& address) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), address.port.c_str(), &wanted, &found))
    throw std::runtime_error("cannot find the host " + address.host + ": " + gai_strerror(error));
  return {found, freeaddrinfo};
}

Address addressOf(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), port.data()};
}

}  // namespace bufscope::link
