#pragma once

#include "capture/agent/record/call.h"

namespace bufscope::agent {

/// Puts the agent between the driver and the callback that a call registers, if it has one. The
/// callback is then recorded, and the calls in it count as the program's even when the driver runs
/// it from inside another call. Must live until the call has been forwarded.
class WrappedCallback {
 public:
  explicit WrappedCallback(Call& call);
  WrappedCallback(const WrappedCallback&) = delete;
  ~WrappedCallback();

  struct Closure;

 private:
  const Call& call_;
  Closure* unusedOnFailure_ = nullptr;
};

}  // namespace bufscope::agent
