#include "views/timeline/lane_layout.h"

#include <algorithm>

#include "views/timeline/lane_painter.h"

namespace bufscope {

Lane LaneLayout::Run::at(int offset) const {
  return {
      {first.id.kind, first.id.index + offset}, first.top + offset * first.height, first.height};
}

void LaneLayout::append(LaneId id, int height) {
  if (!runs_.empty() && runs_.back().first.height == height &&
      runs_.back().at(runs_.back().count).id == id)
    ++runs_.back().count;
  else
    runs_.push_back({{id, height_, height}});
  height_ += height;
}

std::vector<Lane> LaneLayout::between(int top, int bottom) const {
  std::vector<Lane> lanes;
  auto run = std::partition_point(runs_.begin(), runs_.end(), [top](const Run& each) {
    return each.at(each.count).top <= top;
  });
  for (; run != runs_.end() && run->first.top < bottom; ++run) {
    int offset = std::max(0, (top - run->first.top) / run->first.height);
    for (; offset < run->count && run->at(offset).top < bottom; ++offset)
      lanes.push_back(run->at(offset));
  }
  return lanes;
}

std::optional<Lane> LaneLayout::find(LaneId id) const {
  for (const Run& run : runs_) {
    const LaneId first = run.first.id;
    if (first.kind == id.kind && first.index <= id.index && id.index < first.index + run.count)
      return run.at(static_cast<int>(id.index - first.index));
  }
  return {};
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
  for (const LaneId id : lanes) layout.append(id, painterFor(id.kind).height(overview, id.index));
  return layout;
}

std::optional<LaneId> laneOf(const Overview& overview, const Selection& selection) {
  if (const BufferInfo* buffer = overview.buffer(selection.buffer))
    return LaneId{LaneKind::Buffer, static_cast<std::size_t>(buffer - overview.buffers.data())};
  if (const ThreadInfo* thread = overview.thread(selection.thread))
    return LaneId{LaneKind::Thread, static_cast<std::size_t>(thread - overview.threads.data())};
  return {};
}

}  // namespace bufscope
