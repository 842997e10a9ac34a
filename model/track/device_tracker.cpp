#include "model/track/device_tracker.h"

#include <algorithm>

namespace bufscope {
namespace {

using wire::Action;
using wire::CacheRequester;
using wire::Field;

constexpr std::size_t kMostUnplaced = 64;
constexpr std::size_t kMostFrames = 4096;

void noteCameraWrite(const CameraHold& hold, Time until) {
  constexpr std::size_t kMostParts = 64;
  auto& writes = hold.memory->cameraWrites;
  std::erase_if(writes, [&](const auto& each) { return each.region == hold.region; });
  if (writes.size() == kMostParts) writes.erase(writes.begin());
  writes.push_back({hold.region, until, hold.index, hold.queued});
}

bool hasKnownVivanteLayout(const Process& process) {
  return std::ranges::any_of(process.devices, [](const auto& entry) {
    return entry.second->info.driverVersion.find("V6.4.11") != std::string::npos;
  });
}

}  // namespace

Moment DeviceTracker::momentOf(const wire::Record& record, Time time) const {
  Moment moment{.time = time, .api = wire::Api::Opaque};
  const auto own = static_cast<std::uint32_t>(record.get(Field::Id));
  if (const auto stack = process_.stacks.find(own); stack != process_.stacks.end())
    moment.stack = stack->second;
  const auto thread = process_.threads.find(record.thread);
  if (thread == process_.threads.end()) return moment;
  moment.thread = thread->second.id;
  const std::size_t depth = thread->second.depth;
  if (own == 0 && depth > 0) return thread->second.calls[depth - 1];
  return moment;
}

bool DeviceTracker::place(const Unplaced& unplaced) {
  const auto matches = places_.at(unplaced.place);
  CacheRequest request = unplaced.request;
  for (const auto& [memory, region] : matches) {
    request.memory = memory.get();
    request.bytes = region.bytes();
    observers_.notify<&Observer::onCacheRequest>(request);
  }
  return !matches.empty();
}

void DeviceTracker::addRequest(const wire::Record& record, Interval when) {
  const std::uint64_t type = record.get(Field::Type);
  const std::uint64_t work = record.get(Field::Flags);
  const auto requester = static_cast<CacheRequester>(type);
  if (type == 0 || type > number(CacheRequester::Vivante) ||
      (work & (wire::kCleans | wire::kInvalidates)) == 0 ||
      (requester == CacheRequester::Vivante && !hasKnownVivanteLayout(process_)))
    return;
  process_.cacheMaintenanceObserved |= requester >= CacheRequester::Kbase;
  const Unplaced request{SharedPlace::of(record),
                         {.requester = requester,
                          .cleans = (work & wire::kCleans) != 0,
                          .invalidates = (work & wire::kInvalidates) != 0,
                          .when = when,
                          .at = momentOf(record, when.start)}};
  if (place(request)) return;
  unplaced_.push_back(request);
  if (unplaced_.size() > kMostUnplaced) unplaced_.pop_front();
}

void DeviceTracker::link(Frame& frame, Time since) {
  auto matches = places_.at(frame.place);
  if (matches.size() == SharedPlaces::kMostMatches) process_.unjudged->add(Omission::ManyFrames);
  for (auto& [memory, region] : matches) {
    if (std::ranges::find(frame.holds, memory, &CameraHold::memory) != frame.holds.end()) continue;
    CameraHold& hold = frame.holds.emplace_back(
        CameraHold{std::move(memory), region, frame.index, frame.queued, {since, kOpenEnd}});
    hold.when.start = std::max(since, hold.memory->info.created);
    hold.queued.call = CallId{++moments_};
    noteCameraWrite(hold, kOpenEnd);
    observers_.notify<&Observer::onCameraHold>(hold);
  }
}

void DeviceTracker::announce(std::uint64_t id, const Frame& frame) {
  const SharedPlace& place = frame.place;
  observers_.notify<&Observer::onCameraFrame>(
      CameraFrame{process_.info.id, id, frame.index, frame.queued,
                  place.address != 0 ? Region{place.address, place.size} : Region()});
}

void DeviceTracker::giveBack(std::uint64_t id, Frame& frame, Time time) {
  frame.place = {};
  announce(id, frame);
  for (CameraHold& hold : frame.holds) {
    noteCameraWrite(hold, time);
    const BufferInfo& info = hold.memory->info;
    const Time gone = hold.memory->isAlive() ? info.destroyed : info.released;
    hold.when.end = std::max(hold.when.start, std::min(time, gone));
    if (hold.isOver()) observers_.notify<&Observer::onCameraHold>(hold);
  }
}

void DeviceTracker::add(const wire::Record& record, Interval when) {
  if (record.kind == wire::Kind::CacheRequest) return addRequest(record, when);
  const std::uint64_t id = record.get(Field::Count);
  if (record.kind == wire::Kind::FrameReturned) {
    if (auto frame = frames_.extract(id)) giveBack(id, frame.mapped(), when.end);
    return;
  }
  if (frames_.size() == kMostFrames) return process_.unjudged->add(Omission::ManyFrames);
  Frame& frame = frames_[id];
  frame.place = SharedPlace::of(record);
  frame.index = record.get(Field::Index);
  // One that is told of late comes in a call that has nothing to do with it.
  frame.queued = record.has(Field::Id) ? momentOf(record, when.start)
                                       : Moment{.time = when.start, .api = wire::Api::Opaque};
  link(frame, when.start);
  announce(id, frame);
}

void DeviceTracker::addCameraTo(Observation& seen) const {
  const wire::Fact& fact = seen.fact;
  if (fact.kind == wire::FactKind::QueuedFrameTouched) {
    if (const auto found = frames_.find(fact.other); found != frames_.end())
      seen.camera = {.index = found->second.index, .queued = found->second.queued};
    return;
  }
  if (!seen.memory) return;
  // The offsets of these count in a mapped region, which may begin anywhere.
  const bool isPlaced =
      fact.kind == wire::FactKind::HostAccess || fact.kind == wire::FactKind::StrayBytesUsed;
  for (const Memory::CameraWrite& write : seen.memory->root().cameraWrites)
    if (write.until >= seen.when.start &&
        (!isPlaced || overlap(write.region, {fact.offset, fact.size})))
      seen.camera = write;
}

void DeviceTracker::end(const Call& call, const wire::Record& outputs) {
  if (call.status != 0) return;
  const Action action = call.action();
  if (action == Action::Unmap && call.command) return places_.closeMappedRegion(call.command);
  if (action == Action::Map) {
    const MappingPtr mapping = call.command ? call.command->mapping.lock() : nullptr;
    if (!mapping) return;
    places_.addMappedRegion(*mapping);
  } else {
    Memory* memory = action == Action::Create
                         ? process_.objects.find<Memory>(outputs.get(Field::Memory))
                         : nullptr;
    if (memory == nullptr || memory->hasParent) return;
    SharedPlace place = SharedPlace::of(outputs);
    place.size = memory->info.bytes;
    if (place.address == 0) place.address = memory->hostAddress;
    if (place.address == 0 && place.dmaBuf == 0) return;
    places_.add(memory->shared(), place);
  }
  std::erase_if(unplaced_, [&](const Unplaced& each) {
    return each.request.when.start >= call.time && place(each);
  });
  for (auto& [id, frame] : frames_) link(frame, call.end);
}

void DeviceTracker::close() {
  for (auto& [id, frame] : frames_) giveBack(id, frame, kOpenEnd);
  frames_.clear();
  places_ = {};
}

}  // namespace bufscope
