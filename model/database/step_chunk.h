#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/data/links.h"

// The steps of all events are stored in the order in which they happened, in chunks. Most events
// are short-lived, so the range of events in a chunk finds the few chunks that an event is in.
namespace bufscope {

class StepChunk {
 public:
  static constexpr std::size_t kSteps = 1024;

  /// An event is known by the call that made it.
  void add(CallId event, const EventStep& step);
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return bytes_.size(); }
  std::string stored() const;

  CallId firstEvent{};
  CallId lastEvent{};
  Time ends = 0;

 private:
  std::string bytes_;
  std::size_t size_ = 0;
  std::array<std::uint64_t, 2> previous_{};
};

/// Adds the steps of `event`. Throws Error if `stored` is damaged.
void readSteps(std::string_view stored, CallId event, std::vector<EventStep>& steps);

}  // namespace bufscope
