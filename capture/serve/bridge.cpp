#include "capture/serve/bridge.h"

#include <fcntl.h>

#include <array>

#include "capture/wire/handshake.h"

namespace bufscope::serve {
namespace {

/// A desktop that is gone must not leave its program running for ever.
constexpr std::uint64_t kUnwatchedLimit = 600 * wire::kSecond;
/// As much as Linux allows for a command line.
constexpr std::size_t kMaxOrder = 2 << 20;

link::Message readOrder() {
  link::Message order;
  std::array<char, link::kHeaderBytes> header{};
  if (posix::readUpTo(STDIN_FILENO, header.data(), header.size()) == header.size()) {
    const std::size_t size = link::decodeHeader(header.data(), order);
    order.text.resize(std::min(size, kMaxOrder));
    if (order.type == link::Type::Bridge &&
        posix::readUpTo(STDIN_FILENO, order.text.data(), order.text.size()) == size)
      return order;
  }
  throw std::runtime_error("bridge is for `bufscope run --ssh` to use");
}

void startServer(const wire::ChannelAddress& address, const link::Message& order,
                 const OptionParser& parse) {
  posix::Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  // The link broke before the desktop learnt that an earlier bridge had started it.
  if (bind(listener.get(), address.get(), address.size) != 0 && errno == EADDRINUSE) return;
  if (listen(listener.get(), SOMAXCONN) != 0) posix::throwErrno("cannot open a local socket");

  const std::vector<std::string_view> parts = wire::Record{.text = order.text}.textParts(3);
  ServeOptions options = parse({parts.begin() + 2, parts.end() - 1});
  options.token = parts[0];
  options.once = true;
  options.reconnectTimeout = kUnwatchedLimit;
  const std::string directory(parts[1]);
  if (!directory.empty() && chdir(directory.c_str()) != 0)
    posix::throwErrno("cannot enter " + directory);

  const pid_t child = fork();
  if (child < 0) posix::throwErrno("cannot start the server");
  if (child > 0) return;
  setsid();
  const posix::Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), number);
  std::exit(Server(options, std::move(listener)).serve());
}

/// Until either side ends. The server always reads, so a write to it cannot wait for long.
void relay(int server) {
  std::array<char, 1 << 16> bytes;
  std::array<pollfd, 2> inputs{{{STDIN_FILENO, POLLIN, 0}, {server, POLLIN, 0}}};
  while (poll(inputs.data(), inputs.size(), -1) > 0) {
    for (const pollfd& input : inputs) {
      if (input.revents == 0) continue;
      const ssize_t size = read(input.fd, bytes.data(), bytes.size());
      if (size <= 0) return;
      // After a refusal the server closes, and what it said is still to be passed on.
      if (input.fd != server)
        send(server, bytes.data(), size, MSG_NOSIGNAL);
      else if (!posix::writeAll(STDOUT_FILENO, {bytes.data(), static_cast<std::size_t>(size)}))
        return;
    }
  }
}

}  // namespace

int bridge(const OptionParser& parse) {
  posix::writeAll(STDOUT_FILENO, std::string(link::kBridgeReady) + "\n");
  const link::Message order = readOrder();
  const wire::ChannelAddress address("bufscope-run-" + std::to_string(order.first));
  std::string refusal = "the run is gone: the board has restarted, or gave up waiting";
  try {
    if (order.second == 1) startServer(address, order, parse);
    const posix::Descriptor server(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    ucred owner{};
    socklen_t size = sizeof owner;
    if (connect(server.get(), address.get(), address.size) == 0 &&
        getsockopt(server.get(), SOL_SOCKET, SO_PEERCRED, &owner, &size) == 0 &&
        owner.uid == geteuid()) {
      relay(server.get());
      return 0;
    }
  } catch (const std::runtime_error& error) {
    refusal = error.what();
  }
  refusal.resize(std::min(refusal.size(), link::kMaxGreeting));
  posix::writeAll(STDOUT_FILENO, link::encode({.type = link::Type::Refused, .text = refusal}));
  return 0;
}

}  // namespace bufscope::serve
