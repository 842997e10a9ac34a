#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "views/shared/overview.h"
#include "views/shared/selection.h"

namespace bufscope {

enum class LaneKind : std::uint8_t { Thread, Queue, LiveEvents, Buffer };

struct LaneId {
  LaneKind kind{};
  std::size_t index = 0;  ///< Into the overview's threads, queues or buffers.

  bool operator==(const LaneId&) const = default;
};

struct Lane {
  LaneId id;
  int top = 0;
  int height = 0;

  int bottom() const { return top + height; }
};

/// Stacks lanes from top to bottom. It keeps runs of like lanes, and makes a Lane only on demand.
class LaneLayout {
 public:
  void append(LaneId id, int height);

  int height() const { return height_; }
  /// The lanes that meet [top, bottom).
  std::vector<Lane> between(int top, int bottom) const;
  std::optional<Lane> find(LaneId id) const;

 private:
  struct Run {
    Lane first;
    int count = 1;

    Lane at(int offset) const;
  };

  std::vector<Run> runs_;
  int height_ = 0;
};

/// Threads, queues and live events, and last the buffers, which may be very many.
std::vector<LaneId> allLanes(const Overview& overview);
LaneLayout layOut(const Overview& overview, const std::vector<LaneId>& lanes);
std::optional<LaneId> laneOf(const Overview& overview, const Selection& selection);

}  // namespace bufscope
