#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace bufscope {

/// How to reach a board. With neither `connect` nor `ssh`, the program runs here.
struct RemoteOptions {
  bool isSet() const { return !connect.empty() || !ssh.empty(); }
  const std::string& name() const { return ssh.empty() ? connect : ssh; }

  std::string connect;  ///< HOST:PORT of `bufscope-target serve`.
  std::string token;    ///< If it is empty, it comes from `tokenFile` or the environment.
  std::string tokenFile;
  std::string ssh;  ///< A destination for the user's ssh.
  /// How long to try again after the link has broken.
  std::chrono::seconds reconnectTimeout{300};
};

struct LinkStatus {
  enum class State : std::uint8_t { Connecting, Up, Down, GivenUp };

  State state{};
  std::string text;  ///< A sentence for the user. Empty while all goes as expected.
};
/// Called on a thread of the link's.
using LinkListener = std::function<void(const LinkStatus&)>;

}  // namespace bufscope
