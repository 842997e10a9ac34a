#pragma once

#include <atomic>
#include <optional>
#include <random>
#include <string>
#include <thread>

#include "capture/posix/files.h"

namespace bufscope::test {

/// A free port on loopback. Until something listens there, it refuses connections.
struct Port {
  Port();
  std::string address() const { return "127.0.0.1:" + number; }

  posix::Descriptor socket;
  std::string number;
};

posix::Descriptor connectTo(const std::string& address);

/// A link that fails: passes one connection at a time on to a server.
class Proxy {
 public:
  /// With a seed, it cuts each connection after a random number of bytes in either direction.
  explicit Proxy(std::string server, std::optional<unsigned> seed = std::nullopt);
  Proxy(const Proxy&) = delete;
  ~Proxy();

  std::string address() const { return port_.address(); }
  int connections() const { return connections_; }
  /// Once it returns, no byte passes until bringUp().
  void takeDown();
  void bringUp() { down_ = false; }

 private:
  void work();
  void relay(int client, int server);
  std::size_t allowance(std::size_t most);

  std::string server_;
  std::optional<std::mt19937> random_;
  Port port_;
  std::atomic<int> connections_ = 0;
  std::atomic<bool> down_ = false;
  std::atomic<bool> relaying_ = false;
  std::atomic<bool> ending_ = false;
  std::thread thread_;
};

}  // namespace bufscope::test
