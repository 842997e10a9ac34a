#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "views/shared/overview.h"
#include "views/shared/selection.h"

namespace bufscope {

enum class LaneKind : std::uint8_t {
  Thread,
  Queue,
  LiveEvents,
  Buffer,
  ThreadFold,  ///< A fold is one row that stands for many lanes, and opens.
  QueueFold,
  BufferFold,
  NoBuffers,  ///< Says why there are none.
};

struct LaneId {
  LaneKind kind{};
  /// Into the overview's threads, queues or buffers. A fold has that of its first member.
  std::size_t index = 0;

  bool isFold() const { return kind >= LaneKind::ThreadFold && kind <= LaneKind::BufferFold; }
  auto operator<=>(const LaneId&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct FoldIndex;

struct Lane {
  LaneId id;
  int top = 0;
  int height = 0;
  int depth = 0;
  bool open = true;  ///< A closed lane is one line, and hides the lanes that nest under it.
  bool pinned = false;
  bool showsEvents = false;
  /// The indices of a fold's members or a buffer's children. Null if there are none.
  std::shared_ptr<const std::vector<std::size_t>> members;
  /// Only a fold of buffers has one, and only the worker may touch it.
  std::shared_ptr<FoldIndex> index;

  int bottom() const { return top + height; }
  bool opens() const { return id.kind == LaneKind::Buffer || id.isFold(); }
};

/// Stacks lanes from top to bottom.
class LaneLayout {
 public:
  /// Sets its top.
  void append(Lane lane);
  /// Notes that the last lane is closed over this one.
  void hide(LaneId id);

  int height() const { return lanes_.empty() ? 0 : lanes_.back().bottom(); }
  const std::vector<Lane>& lanes() const { return lanes_; }
  /// The lanes that meet [top, bottom).
  std::vector<Lane> between(int top, int bottom) const;
  /// Null unless it is shown.
  const Lane* find(LaneId id) const;
  /// The lane, or the closed one that hides it. Null if it is filtered out.
  const Lane* holderOf(LaneId id) const;

 private:
  std::vector<Lane> lanes_;
  /// By kind and index, the position of the holder, counted from 1.
  std::array<std::vector<std::uint32_t>, number(LaneKind::NoBuffers) + 1> holders_;
};

/// Threads, queues and live events, and last the buffers, which may be very many.
std::vector<LaneId> allLanes(const Overview& overview);
/// Each of them open, with no nesting.
LaneLayout layOut(const Overview& overview, const std::vector<LaneId>& lanes);

std::optional<LaneId> laneOf(const Overview& overview, const Selection& selection);
/// What selecting the lane itself selects.
Selection ownerOf(const Overview& overview, LaneId lane);

}  // namespace bufscope
