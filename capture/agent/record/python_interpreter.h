#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "capture/agent/record/python_layout.h"

namespace bufscope::agent {

/// The CPython in this process. None of these functions needs its lock, or changes anything.
struct Interpreter {
  enum class Trust : std::uint8_t { Untried, Proven, Refuted };

  std::string version;
  PythonLayout layout;
  const char* (*ownThread)() = nullptr;
  const char* (*runningThread)() = nullptr;
  int (*isFinalizing)() = nullptr;
  /// Whether real frames have fitted the layout. Until they have, no pointer is taken on trust.
  std::atomic<Trust> trust = Trust::Untried;
  std::atomic<std::uint32_t> refusedInEpoch = 0;
};

/// The one that a thread with this native stack may be running, or null. It is never freed.
Interpreter* interpreterOn(std::span<const std::uintptr_t> stack, bool isCutShort);

/// Tells the user, once, that its frames cannot be read.
void refuse(Interpreter& interpreter);

}  // namespace bufscope::agent
