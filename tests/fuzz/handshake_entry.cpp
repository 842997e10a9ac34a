#include <fcntl.h>

#include <cstring>
#include <future>
#include <thread>

#include "capture/link/token.h"
#include "capture/serve/server.h"
#include "capture/target/collector.h"
#include "capture/wire/handshake.h"
#include "tests/fuzz/entry_points.h"

namespace bufscope::fuzz {
namespace {

posix::Descriptor connectLocally(std::string_view name, int type) {
  posix::Descriptor connection(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
  const wire::ChannelAddress address(name);
  require(connect(connection.get(), address.get(), address.size) == 0, "our own socket listens");
  return connection;
}

/// A real server on a socket of this process, with a token that no input knows.
class ServerThread {
 public:
  ServerThread() {
    std::promise<void> ready;
    std::future<void> hasStarted = ready.get_future();
    thread_ = std::thread([this, ready = std::move(ready)]() mutable {
      posix::Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
      const wire::ChannelAddress address(name);
      require(
          bind(listener.get(), address.get(), address.size) == 0 && listen(listener.get(), 1) == 0,
          "a socket can be opened");
      const serve::ServeOptions options{.token = link::makeToken()};
      serve::Server server(options, std::move(listener));
      ready.set_value();
      server.serve();
    });
    hasStarted.wait();
  }
  ServerThread(const ServerThread&) = delete;
  ~ServerThread() {
    pthread_kill(thread_.native_handle(), SIGHUP);
    thread_.join();
  }

  const std::string name = "bufscope-fuzz-" + posix::randomHex(16);

 private:
  std::thread thread_;
};

/// Fewer than a socket holds, so that no write waits.
constexpr std::size_t kMostSent = 1 << 15;

void tryServer(std::string_view bytes) {
  static const ServerThread kServer;
  const posix::Descriptor connection = connectLocally(kServer.name, SOCK_STREAM);
  send(connection.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  shutdown(connection.get(), SHUT_WR);
  const std::string answer = posix::readAll(connection.get());
  const std::string hello =
      link::encode({link::Type::Hello, link::kMagic, link::kVersion, BUFSCOPE_VERSION});
  require(answer.empty() || answer.starts_with(hello), "a stranger is greeted, or not answered");
  constexpr char kAlert = 21;
  constexpr char kHandshake = 22;
  for (std::size_t at = hello.size(); at + 5 <= answer.size();
       at += 5 + 256 * std::uint8_t(answer[at + 3]) + std::uint8_t(answer[at + 4]))
    require(answer[at] == kAlert || answer[at] == kHandshake, "a stranger is sent no data");
}

void tryInspector(std::string_view bytes) {
  auto [ours, theirs] = posix::makeSocketPair();
  posix::writeAll(theirs.get(), bytes);
  shutdown(theirs.get(), SHUT_WR);
  link::Channel channel(std::move(ours), link::Role::Inspector, link::makeToken());
  while (!channel.isBroken()) channel.exchange();
  require(!channel.isSecure() && !channel.next() && !channel.remainder(),
          "nothing is taken from a board without the token");
}

void tryCollector(std::string_view bytes) {
  const posix::Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  target::StreamWriter stream(nowhere.get());
  target::Probing probing(stream, false);
  target::Collector collector(stream, probing);
  const std::string channel = collector.channel();
  const auto greet = [&](std::string_view hello) {
    const posix::Descriptor agent =
        connectLocally(channel.substr(0, channel.find(':')), SOCK_SEQPACKET);
    send(agent.get(), hello.data(), hello.size(), MSG_NOSIGNAL);
    collector.accept(collector.listeners().front());
    return collector.runningProcesses().size();
  };
  require(greet(bytes) == 0, "a ring needs the secret");

  wire::Hello hello;
  bytes.copy(reinterpret_cast<char*>(&hello), sizeof hello);
  hello.version = wire::kRingVersion;
  channel.copy(hello.secret.data(), wire::kSecretSize, channel.find(':') + 1);
  require(greet({reinterpret_cast<const char*>(&hello), sizeof hello}) == 1, "the secret suffices");
}

}  // namespace

void tryHandshake(std::string_view bytes) {
  bytes = bytes.substr(0, kMostSent);
  tryServer(bytes);
  tryInspector(bytes);
  tryCollector(bytes);
}

}  // namespace bufscope::fuzz
