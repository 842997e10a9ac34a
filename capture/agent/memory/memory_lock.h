#pragma once

#include <vector>

#include "capture/wire/facts.h"

namespace bufscope::agent {

class Call;

/// Guards all that is known of storages and commands. Facts that are told while it is held are
/// recorded when it is let go.
class MemoryLock {
 public:
  /// Facts then follow the CallBegin of `call`, whose time so leaves out the work of finding them.
  explicit MemoryLock(Call* call = nullptr);
  MemoryLock(const MemoryLock&) = delete;
  ~MemoryLock();

  /// As in a signal handler that has interrupted the agent, or when the agent frees memory.
  static bool isHeldByThisThread();

 private:
  friend void tell(const wire::Fact& fact);

  Call* call_;
  std::vector<wire::Fact> facts_;
};

/// Needs the lock.
void tell(const wire::Fact& fact);

}  // namespace bufscope::agent
