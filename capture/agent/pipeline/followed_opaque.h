#pragma once

#include <vector>

#include "capture/agent/memory/progress.h"
#include "capture/wire/opaque.h"

namespace bufscope::agent {

/// Takes a call of an unknown extension function through the checkers, as a command that may
/// write all memory that it is given. Made before the call is forwarded.
class FollowedOpaque {
 public:
  /// `words` are its arguments, and the entries of the lists among them.
  FollowedOpaque(wire::OpaqueName name, const std::vector<std::uintptr_t>& words);
  void answered(std::uintptr_t result);

 private:
  wire::OpaqueName name_;
  CommandPtr command_;
};

}  // namespace bufscope::agent
