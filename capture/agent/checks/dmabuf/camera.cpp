#include "capture/agent/checks/dmabuf/camera.h"

#include <linux/videodev2.h>

#include <algorithm>
#include <list>
#include <map>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/checks/dmabuf/dma_buf_watch.h"
#include "capture/agent/checks/dmabuf/mappings.h"
#include "capture/agent/checks/dmabuf/v4l2_buffer.h"
#include "capture/agent/driver/queues.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {
namespace {

using wire::Field;

/// One plane of one of a queue's buffers.
struct Frame {
  std::uint32_t memory = 0;
  V4l2Buffer::Plane plane;
  std::uint64_t dmaBuf = 0;  ///< The one that was queued, or that it was exported as.
  std::uint64_t id = 0;      ///< Not 0 while it is queued.
  std::uint64_t queuedAt = 0;
  std::uint64_t returnedAt = 0;
  std::uint32_t stack = 0;
  std::optional<Place> told;
};

struct Queue {
  Frame& frame(std::uint32_t index, std::uint32_t plane) { return frames[{index, plane}]; }

  std::uint64_t device = 0;
  std::uint32_t type = 0;
  int fd = -1;
  std::uint64_t stoppedAt = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Frame> frames;
};
struct CameraQueues : std::list<Queue> {};

/// By descriptor, so that nearly every close passes with one load.
constinit std::array<std::atomic<bool>, 1024> cameraDescriptors{};

std::atomic<bool>& flagOf(int fd) {
  return cameraDescriptors[static_cast<unsigned>(fd) % cameraDescriptors.size()];
}

/// A descriptor with no queue of its own is a dup of one that has.
Queue* findQueue(const KernelRequest& request, std::uint32_t type) {
  Queue* found = nullptr;
  for (Queue& queue : immortal<CameraQueues>()) {
    if (queue.device != request.to.identity || queue.type != type) continue;
    if (queue.fd == request.fd) return &queue;
    found = &queue;
  }
  return found;
}

/// A codec or a scaler has a queue for each time that it was opened.
Queue& ownQueue(const KernelRequest& request, std::uint32_t type) {
  CameraQueues& queues = immortal<CameraQueues>();
  Queue* queue = findQueue(request, type);
  if (queue == nullptr || (queue->fd != request.fd && queue->fd != -1))
    queue = &queues.emplace_back(Queue{request.to.identity, type});
  queue->fd = request.fd;
  flagOf(request.fd) = true;
  return *queue;
}

Queue& queueOf(const KernelRequest& request, std::uint32_t type) {
  Queue* queue = findQueue(request, type);
  return queue != nullptr && queue->fd != -1 ? *queue : ownQueue(request, type);
}

Place placeOf(const Queue& queue, const Frame& frame) {
  if (frame.memory == V4l2Buffer::kUserPointer)
    return Place::at(frame.plane.where, frame.plane.length);
  Place place{.size = frame.plane.length, .dmaBuf = frame.dmaBuf};
  if (frame.memory != V4l2Buffer::kMmap || frame.dmaBuf != 0) {
    for (const DeviceMapping& mapping : deviceMappings())
      if (mapping.isProgramsOwn && mapping.of.kind == Descriptor::Kind::DmaBuf &&
          mapping.of.identity == frame.dmaBuf && mapping.offset == 0 &&
          mapping.addresses.size() >= place.size)
        place.address = mapping.addresses.begin;
  }
  if (frame.memory != V4l2Buffer::kMmap) return place;
  for (const DeviceMapping& mapping : deviceMappings()) {
    if (mapping.of.kind != Descriptor::Kind::Video || mapping.of.identity != queue.device ||
        mapping.offset != frame.plane.where)
      continue;
    const bool anothers = mapping.fd != queue.fd &&
                          std::ranges::any_of(immortal<CameraQueues>(), [&](const Queue& other) {
                            return other.fd == mapping.fd;
                          });
    if (anothers) continue;
    place.address = mapping.addresses.begin;
    place.size = std::min<std::uint64_t>(place.size, mapping.addresses.size());
  }
  return place;
}

void tellQueued(const Queue& queue, std::uint32_t index, Frame& frame) {
  const Place place = placeOf(queue, frame);
  if (!isConnected() || frame.told == place) return;
  frame.told = place;
  RecordBuilder record;
  record.add(Field::Count, frame.id);
  if (frame.stack != 0) record.add(Field::Id, frame.stack);
  record.add(Field::Index, index);
  record.add(Field::Since, frame.queuedAt);
  place.addTo(record);
  record.emit(wire::Kind::FrameQueued);
  const auto address = static_cast<std::uintptr_t>(place.address);
  checkers().tell<&Checker::onFrameQueued>(
      frame.id, address != 0 ? Range::of(reinterpret_cast<void*>(address), place.size) : Range());
}

/// Allocates nothing, since programs stop their cameras in signal handlers.
void giveBack(Frame& frame) {
  frame.returnedAt = wire::now();
  const std::uint64_t id = std::exchange(frame.id, 0);
  if (!std::exchange(frame.told, std::nullopt)) return;
  RecordBuilder record;
  record.add(Field::Count, id);
  record.emit(wire::Kind::FrameReturned);
  checkers().tell<&Checker::onFrameReturned>(id);
}

void stop(Queue& queue) {
  queue.stoppedAt = wire::now();
  for (auto& [key, frame] : queue.frames) giveBack(frame);
}

void notePlane(const KernelRequest& request, const V4l2Buffer& buffer, std::uint32_t nth,
               V4l2Buffer::Plane plane) {
  Queue& queue = queueOf(request, buffer.type);
  Frame& frame = queue.frame(buffer.index, nth);
  const bool queues = queuesFrame(request.number);
  if (!queues && (frame.id != 0 || buffer.memory != V4l2Buffer::kMmap)) return;
  // Another thread may have dequeued it before this one got here.
  const bool isBack = std::max(frame.returnedAt, queue.stoppedAt) > request.began;
  if (frame.id != 0) giveBack(frame);
  frame.memory = buffer.memory;
  frame.plane = plane;
  if (!queues) return;
  if (buffer.memory == V4l2Buffer::kDmaBuf) {
    const Descriptor given = identify(static_cast<int>(plane.where));
    frame.dmaBuf = given.kind == Descriptor::Kind::DmaBuf ? given.identity : 0;
    if (plane.length == 0) frame.plane.length = given.size;
  }
  noteDeviceWrites(placeOf(queue, frame).dmaBuf);
  if (isBack) return;
  frame.id = nextId();
  frame.queuedAt = request.began;
  frame.stack = request.stack;
  tellQueued(queue, buffer.index, frame);
}

void noteDequeued(const KernelRequest& request, const V4l2Buffer& buffer) {
  Queue& queue = queueOf(request, buffer.type);
  queue.frame(buffer.index, 0);
  for (auto& [key, frame] : queue.frames)
    if (key.first == buffer.index) giveBack(frame);
  for (const auto& [key, frame] : queue.frames)
    if (key.first == buffer.index) settleDmaBuf(placeOf(queue, frame).dmaBuf);
}

void noteBuffer(const KernelRequest& request) {
  const std::span bytes(static_cast<const char*>(request.argument), _IOC_SIZE(request.number));
  if (bytes.size() > V4l2Buffer::kLargest || !isReadable(bytes.data(), bytes.size())) return;
  const auto buffer = V4l2Buffer::decode(bytes);
  if (!buffer || V4L2_TYPE_IS_OUTPUT(buffer->type)) return;
  if (_IOC_NR(request.number) == _IOC_NR(VIDIOC_DQBUF)) return noteDequeued(request, *buffer);
  if (!buffer->isPlanar()) return notePlane(request, *buffer, 0, buffer->own);
  for (std::uint32_t nth = 0; nth < std::min(buffer->own.length, V4l2Buffer::kMostPlanes); ++nth) {
    const auto address = static_cast<std::uintptr_t>(buffer->own.where + nth * buffer->planeSize());
    const std::span plane(reinterpret_cast<const char*>(address), buffer->planeSize());
    if (isReadable(plane.data(), plane.size()))
      notePlane(request, *buffer, nth, buffer->decodePlane(plane));
  }
}

void noteRequested(const KernelRequest& request) {
  const auto asked = readValue<v4l2_requestbuffers>(request.argument);
  if (!asked || V4L2_TYPE_IS_OUTPUT(asked->type)) return;
  Queue& queue = asked->count == 0 ? queueOf(request, asked->type) : ownQueue(request, asked->type);
  stop(queue);
  queue.frames.clear();
}

void noteExported(const KernelRequest& request) {
  const auto exported = readValue<v4l2_exportbuffer>(request.argument);
  if (!exported) return;
  const std::uint64_t dmaBuf = dmaBufOf(exported->fd);
  noteDmaBufMade(dmaBuf);
  if (V4L2_TYPE_IS_OUTPUT(exported->type)) return;
  // Each export is a new dma-buf over the same bytes, and only the latest is followed.
  Frame& frame = queueOf(request, exported->type).frame(exported->index, exported->plane);
  const std::uint64_t earlier = std::exchange(frame.dmaBuf, dmaBuf);
  if (earlier == 0 || earlier == dmaBuf) return;
  stopWatchingDmaBuf(earlier);
  stopWatchingDmaBuf(dmaBuf);
}

bool isOf(unsigned number, unsigned request) {
  return (number & ~IOCSIZE_MASK) == (request & ~IOCSIZE_MASK);
}

}  // namespace

bool queuesFrame(unsigned number) { return isOf(number, VIDIOC_QBUF); }

bool mayBeCameraRequest(unsigned number) {
  return queuesFrame(number) || isOf(number, VIDIOC_DQBUF) || isOf(number, VIDIOC_QUERYBUF) ||
         number == VIDIOC_REQBUFS || number == VIDIOC_EXPBUF || number == VIDIOC_STREAMOFF;
}

bool mayBeCamera(int fd) { return flagOf(fd).load(std::memory_order_relaxed); }

void noteCameraRequest(const KernelRequest& request) {
  if (request.to.kind != Descriptor::Kind::Video) return;
  if (request.number == VIDIOC_REQBUFS) return noteRequested(request);
  if (request.number == VIDIOC_EXPBUF) return noteExported(request);
  if (request.number != VIDIOC_STREAMOFF) return noteBuffer(request);
  if (Queue* queue = findQueue(request, readValue<std::uint32_t>(request.argument).value_or(0)))
    stop(*queue);
}

void noteCameraClosed(int fd) {
  bool stillFlagged = false;
  for (Queue& queue : immortal<CameraQueues>()) {
    if (queue.fd == fd) {
      // A dup or a mapping may keep the camera running, and nothing will say when it stops.
      for (const auto& [key, frame] : queue.frames)
        if (frame.id != 0) stopWatchingDmaBuf(placeOf(queue, frame).dmaBuf);
      stop(queue);
      queue.fd = -1;
    }
    stillFlagged |= queue.fd != -1 && &flagOf(queue.fd) == &flagOf(fd);
  }
  flagOf(fd) = stillFlagged;
}

void tellQueuedFrames() {
  for (Queue& queue : immortal<CameraQueues>())
    for (auto& [key, frame] : queue.frames)
      if (frame.id != 0) tellQueued(queue, key.first, frame);
}

bool isQueuedToCamera(std::uint64_t dmaBuf) {
  for (const Queue& queue : immortal<CameraQueues>())
    for (const auto& [key, frame] : queue.frames)
      if (frame.id != 0 && placeOf(queue, frame).dmaBuf == dmaBuf) return true;
  return false;
}

void forgetCamerasInChild() { immortal<CameraQueues>().clear(); }

}  // namespace bufscope::agent
