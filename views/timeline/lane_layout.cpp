#include "views/timeline/lane_layout.h"

#include <algorithm>

#include "views/timeline/lane_painter.h"

namespace bufscope {

void LaneLayout::append(Lane lane) {
  lane.top = height();
  lanes_.push_back(std::move(lane));
  hide(lanes_.back().id);
}

void LaneLayout::hide(LaneId id) {
  std::vector<std::uint32_t>& holders = holders_.at(number(id.kind));
  if (holders.size() <= id.index) holders.resize(id.index + 1);
  holders[id.index] = static_cast<std::uint32_t>(lanes_.size());
}

std::vector<Lane> LaneLayout::between(int top, int bottom) const {
  const auto first = std::partition_point(lanes_.begin(), lanes_.end(),
                                          [top](const Lane& lane) { return lane.bottom() <= top; });
  return {first, std::partition_point(first, lanes_.end(),
                                      [bottom](const Lane& lane) { return lane.top < bottom; })};
}

const Lane* LaneLayout::holderOf(LaneId id) const {
  const std::vector<std::uint32_t>& holders = holders_.at(number(id.kind));
  if (id.index >= holders.size() || holders[id.index] == 0) return nullptr;
  return &lanes_[holders[id.index] - 1];
}

const Lane* LaneLayout::find(LaneId id) const {
  const Lane* holder = holderOf(id);
  return holder != nullptr && holder->id == id ? holder : nullptr;
}

std::vector<LaneId> allLanes(const Overview& overview) {
  std::vector<LaneId> lanes;
  const auto add = [&lanes](LaneKind kind, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) lanes.push_back({kind, i});
  };
  add(LaneKind::Thread, overview.threads.size());
  add(LaneKind::Queue, overview.queues.size());
  add(LaneKind::LiveEvents, overview.hasEvents ? 1 : 0);
  add(LaneKind::Buffer, overview.buffers.size());
  return lanes;
}

LaneLayout layOut(const Overview& overview, const std::vector<LaneId>& lanes) {
  LaneLayout layout;
  for (const LaneId id : lanes) {
    Lane lane{id};
    lane.height = painterFor(id.kind).height(overview, lane);
    layout.append(lane);
  }
  return layout;
}

std::optional<LaneId> laneOf(const Overview& overview, const Selection& selection) {
  if (const BufferInfo* buffer = overview.buffer(selection.buffer))
    return LaneId{LaneKind::Buffer, static_cast<std::size_t>(buffer - overview.buffers.data())};
  for (std::size_t i = 0; selection.queue != QueueId{} && i < overview.queues.size(); ++i)
    if (overview.queues[i].id == selection.queue) return LaneId{LaneKind::Queue, i};
  if (const ThreadInfo* thread = overview.thread(selection.thread))
    return LaneId{LaneKind::Thread, static_cast<std::size_t>(thread - overview.threads.data())};
  if (selection.span && selection.track == TrackKind::LiveEvents)
    return LaneId{LaneKind::LiveEvents};
  return {};
}

Selection ownerOf(const Overview& overview, LaneId lane) {
  if (lane.kind == LaneKind::Buffer) return {.buffer = overview.buffers[lane.index].id};
  if (lane.kind == LaneKind::Thread) return {.thread = overview.threads[lane.index].id};
  if (lane.kind == LaneKind::Queue) return {.queue = overview.queues[lane.index].id};
  return {};
}

}  // namespace bufscope
