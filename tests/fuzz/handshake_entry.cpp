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

std::vector<link::Message> messagesFrom(posix::Descriptor socket, std::size_t maxText) {
  link::Channel channel(std::move(socket));
  channel.allow(maxText);
  std::vector<link::Message> messages;
  while (!channel.isBroken()) {
    pollfd waiting = channel.interest();
    poll(&waiting, 1, -1);
    channel.exchange();
    while (auto message = channel.next()) messages.push_back(std::move(*message));
  }
  const auto rest = channel.remainder();
  require(!rest || rest->text.size() < maxText, "a cut message is within the limit");
  return messages;
}

void tryServer(std::string_view bytes) {
  static const ServerThread kServer;
  posix::Descriptor connection = connectLocally(kServer.name, SOCK_STREAM);
  send(connection.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  shutdown(connection.get(), SHUT_WR);
  const auto answers = messagesFrom(std::move(connection), link::kMaxPiece);
  require(answers.empty() || (answers.size() == 2 && answers[0].type == link::Type::Hello &&
                              answers[1].type == link::Type::Refused),
          "a stranger gets nothing but a greeting and a refusal");
}

void tryChannel(std::string_view bytes) {
  auto [ours, theirs] = posix::makeSocketPair();
  posix::writeAll(theirs.get(), bytes);
  theirs.reset();
  std::string taken;
  for (const link::Message& message : messagesFrom(std::move(ours), link::kMaxRequest))
    taken += link::encode(message);
  require(bytes.starts_with(taken), "the messages are the bytes that were sent");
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
  tryChannel(bytes);
  tryCollector(bytes);
}

}  // namespace bufscope::fuzz
