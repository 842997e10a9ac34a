#pragma once

#include <csignal>

namespace bufscope::posix {

inline bool asksToEnd(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

}  // namespace bufscope::posix
