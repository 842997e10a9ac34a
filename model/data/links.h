#pragma once

#include "model/data/span.h"

// Commands and events, each known by the call that made it.
namespace bufscope {

struct CommandInfo {
  Span span;  ///< As on its queue's track, but with no kind.
  QueueId queue{};
  ThreadId thread{};
  Time enqueued = 0;
};

enum class EventRole : std::uint8_t {
  Made,
  Retained,
  Released,
  ReleasedLast,      ///< The program let go of its last reference.
  ReleasedTooOften,  ///< After that.
  AwaitedByHost,
  AwaitedByCommand,
  GivenCallback,
  Set,  ///< A user event's status.
};

/// A call that did something with an event.
struct EventStep {
  EventRole role{};
  CallId call{};
  LabelId label{};  ///< The call's name.
  StackId stack{};
  ThreadId thread{};
  Time time = 0;
};

}  // namespace bufscope
