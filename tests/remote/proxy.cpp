#include "tests/remote/proxy.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <utility>

#include "capture/link/address.h"

namespace bufscope::test {

Port::Port() : socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const link::Resolved any = link::resolve({"127.0.0.1", "0"});
  sockaddr_storage storage{};
  auto* bound = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  if (bind(socket.get(), any->ai_addr, any->ai_addrlen) != 0 ||
      getsockname(socket.get(), bound, &size) != 0)
    posix::throwErrno("cannot take a port");
  // So that a server may listen there while this holds it.
  const int on = 1;
  setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  number = link::addressOf(bound, size).port;
}

posix::Descriptor connectTo(const std::string& address) {
  const link::Resolved found = link::resolve(link::parseAddress(address));
  posix::Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (connect(connection.get(), found->ai_addr, found->ai_addrlen) != 0) connection.reset();
  return connection;
}

Proxy::Proxy(std::string server, Harm harm)
    : server_(std::move(server)), harm_(harm), random_(harm.seed) {
  listen(port_.socket.get(), SOMAXCONN);
  thread_ = std::thread([this] { work(); });
}

Proxy::~Proxy() {
  down_ = ending_ = true;
  thread_.join();
}

void Proxy::takeDown() {
  down_ = true;
  relaying_.wait(true);
}

std::string Proxy::overheard() {
  takeDown();
  return passed_[0] + passed_[1];
}

void Proxy::work() {
  while (!ending_) {
    pollfd waiting{port_.socket.get(), POLLIN, 0};
    if (poll(&waiting, 1, 10) <= 0) continue;
    const posix::Descriptor client(accept4(port_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
    ++connections_;
    relaying_ = true;
    if (const posix::Descriptor server = down_ ? posix::Descriptor() : connectTo(server_))
      relay(client.get(), server.get());
    relaying_ = false;
    relaying_.notify_all();
  }
}

std::size_t Proxy::allowance(std::size_t most) {
  return harm_.kind == Harm::Cut ? 1 + random_() % most : SIZE_MAX;
}

void Proxy::relay(int client, int server) {
  std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
  std::array<std::size_t, 2> left{allowance(1000), allowance(5000)};
  const std::array start{passed_[0].size(), passed_[1].size()};
  std::array<char, 1 << 16> bytes{};
  while (!down_) {
    if (poll(ends.data(), ends.size(), 10) <= 0) continue;
    for (std::size_t from = 0; from < ends.size(); ++from) {
      if (ends[from].revents == 0) continue;
      const ssize_t size = read(ends[from].fd, bytes.data(), std::min(bytes.size(), left[from]));
      if (size <= 0) return;
      const std::size_t at = harm_.position - (passed_[from].size() - start[from]);
      if (harm_.kind == Harm::Change && connections_ <= harm_.times &&
          harm_.fromServer == (from == 1) && std::cmp_less(at, size))
        bytes[at] ^= 1;
      passed_[from].append(bytes.data(), size);
      if (send(ends[1 - from].fd, bytes.data(), size, MSG_NOSIGNAL) != size) return;
      left[from] -= size;
      if (left[from] == 0) return;
    }
  }
}

}  // namespace bufscope::test
