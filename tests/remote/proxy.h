#pragma once

#include <array>
#include <atomic>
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

/// What a proxy does to a connection.
struct Harm {
  enum Kind : std::uint8_t { None, Cut, Change } kind = None;
  /// A cut comes after a random number of bytes in either direction, in each connection.
  unsigned seed = 0;
  /// A change is to the byte at this position in one direction, in the first `times` connections.
  std::size_t position = 0;
  bool fromServer = false;
  int times = 1;
};

/// A link that fails: passes one connection at a time on to a server.
class Proxy {
 public:
  explicit Proxy(std::string server, Harm harm = {});
  Proxy(const Proxy&) = delete;
  ~Proxy();

  std::string address() const { return port_.address(); }
  int connections() const { return connections_; }
  /// Once it returns, no byte passes until bringUp().
  void takeDown();
  void bringUp() { down_ = false; }
  /// All that has passed, one direction after the other. It takes the link down.
  std::string overheard();

 private:
  void work();
  void relay(int client, int server);
  std::size_t allowance(std::size_t most);

  std::string server_;
  Harm harm_;
  std::mt19937 random_;
  std::array<std::string, 2> passed_;
  Port port_;
  std::atomic<int> connections_ = 0;
  std::atomic<bool> down_ = false;
  std::atomic<bool> relaying_ = false;
  std::atomic<bool> ending_ = false;
  std::thread thread_;
};

}  // namespace bufscope::test
