#include "model/store/write_history.h"

#include <algorithm>

namespace bufscope {
namespace {

using StepKind = WriteStep::Kind;

constexpr Region kEverything{0, UINT64_MAX};

bool isOneRun(const Region& region) { return region.end() - region.offset == region.bytes(); }

bool covers(const Region& outer, const Region& inner) {
  return outer == inner ||
         (isOneRun(outer) && outer.offset <= inner.offset && inner.end() <= outer.end());
}

WriteStep stepOf(const Command& command, const Use& use, bool isKept) {
  WriteStep step{StepKind::Upload, use.region, command.call.call, command.call.stack,
                 command.call.thread};
  const auto source = std::ranges::find(command.uses, Access::Read, &Use::access);
  if (command.action() == wire::Action::Map) {
    step.kind = StepKind::Map;
  } else if (command.action() != wire::Action::Transfer) {
    step.kind = StepKind::Launch;
    step.isKept = isKept;
  } else if (source != command.uses.end()) {
    step.kind = StepKind::Copy;
    step.source = source->memory->info.id;
  } else if (command.call.function().find("Fill") != std::string_view::npos) {
    step.kind = StepKind::Fill;
  }
  return step;
}

}  // namespace

bool mayChange(const Command& command, const Use& use) {
  if (command.action() == wire::Action::Map)
    return (command.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  return use.writes() && command.action() != wire::Action::Unmap;
}

WriteHistory::WriteHistory(const Memory& root) {
  if (root.hasFlag(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) && !root.isAllocation())
    steps_.push_back({root.hasFlag(CL_MEM_USE_HOST_PTR) ? StepKind::HostArray : StepKind::Creation,
                      kEverything, root.created.call, root.created.stack});
}

void WriteHistory::add(const Command& command, const Use& use, bool isKept) {
  constexpr std::size_t kMostSteps = 64;
  WriteStep step = stepOf(command, use, isKept);
  // A kernel, or the host through a map, may leave any byte as it was.
  const bool isSure = step.kind != StepKind::Launch && step.kind != StepKind::Map;
  std::erase_if(steps_, [&](const WriteStep& old) {
    const bool isAlike = old.kind == step.kind && old.stack == step.stack &&
                         old.isKept == step.isKept && old.thread == step.thread;
    return (isSure || isAlike) && covers(step.region, old.region);
  });
  // Row after row from one line.
  if (WriteStep* last = steps_.empty() ? nullptr : &steps_.back();
      last != nullptr && isSure && last->stack == step.stack && last->source == step.source &&
      isOneRun(last->region) && isOneRun(step.region) && last->region.end() == step.region.offset) {
    last->region = {last->region.offset, last->region.bytes() + step.region.bytes()};
    return;
  }
  steps_.push_back(step);
  if (steps_.size() <= kMostSteps) return;
  steps_.erase(steps_.begin());
  steps_.front() = {StepKind::Forgotten, kEverything};
}

MemoryHistory WriteHistory::of(const Memory& memory) const {
  MemoryHistory history{memory.whole()};
  if (const auto& image = memory.image; image && image->rowPitch != 0)
    history.placement = {memory.origin,
                         image->rowBytes,
                         std::max<std::uint64_t>(image->slicePitch / image->rowPitch, 1),
                         image->rowPitch,
                         1,
                         image->slicePitch};
  const Memory& root = memory.root();
  if (root.adopted || root.hasUnseenUsers() || root.needsAcquire || !root.needsMaps() ||
      root.info.kind == BufferKind::Import)
    history.steps.push_back(
        {StepKind::Outside, kEverything, root.created.call, root.created.stack});
  for (const WriteStep& step : steps_)
    if (step.region.offset < memory.whole().end() && memory.origin < step.region.end())
      history.steps.push_back(step);
  return history;
}

}  // namespace bufscope
