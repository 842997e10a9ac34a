#include <fmt/format.h>
#include <sys/socket.h>

#include <cstring>

#include "capture/link/address.h"
#include "capture/link/message.h"
#include "model/remote/dialer.h"

namespace bufscope {
namespace {

class TcpDialer : public Dialer {
 public:
  explicit TcpDialer(const std::string& address) : address_(link::parseAddress(address)) {}

  posix::Descriptor dial(bool /*starts*/, const Wait& wait) override {
    link::Resolved found(nullptr, nullptr);
    try {
      found = link::resolve(address_);
    } catch (const std::runtime_error& error) {
      throw Unreachable(error.what());
    }
    int cause = 0;
    for (const addrinfo* each = found.get(); each != nullptr; each = each->ai_next) {
      posix::Descriptor socket(
          ::socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
      const int error = socket ? connectTo(*each, socket.get(), wait) : errno;
      if (error == 0) return socket;
      if (cause != ECONNREFUSED) cause = error;
    }
    throw Unreachable(
        fmt::format("cannot connect to {}: {}. {}", address_.text(), std::strerror(cause),
                    cause == ECONNREFUSED
                        ? "Is `bufscope-target serve` running there? Unless it is given --listen, "
                          "only its own machine can connect."
                        : "Check the address, the cable and any firewall."),
        cause == ECONNREFUSED);
  }

  std::string explainSilence() override {
    return address_.text() +
           " does not answer as bufscope-target does. Check the port; if it is a tunnel's, check "
           "that `bufscope-target serve` runs at the far end.";
  }

 private:
  /// Gives an errno.
  static int connectTo(const addrinfo& address, int socket, const Wait& wait) {
    if (connect(socket, address.ai_addr, address.ai_addrlen) == 0) return 0;
    if (errno != EINPROGRESS) return errno;
    const std::uint64_t deadline = wire::now() + link::kSilence;
    while (!wait({socket, POLLOUT, 0}))
      if (wire::now() > deadline) return ETIMEDOUT;
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
  }

  link::Address address_;
};

}  // namespace

std::unique_ptr<Dialer> makeTcpDialer(const std::string& address) {
  return std::make_unique<TcpDialer>(address);
}

}  // namespace bufscope
