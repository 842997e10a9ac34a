#include "capture/agent/checks/dmabuf/imports.h"

#include "capture/agent/base/locks.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/checks/dmabuf/camera.h"
#include "capture/agent/checks/dmabuf/dma_buf_watch.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/storage.h"
#include "capture/agent/record/call.h"
#include "capture/agent/record/channel.h"
#include "capture/wire/properties.h"

namespace bufscope::agent {
namespace {

using wire::Field;

// Older headers lack these.
constexpr std::uint64_t kExternalDmaBuf = 0x2067;
constexpr cl_mem_flags kQualcommDescriptor = 1 << 29;

/// On Vivante the same flag stands for a physical address.
bool isQualcomms(const Call& call) {
  constexpr cl_device_info kPageSize = 0x40A1;
  const auto devices = queryList<cl_device_id>(BUFSCOPE_REAL(call.route(), clGetContextInfo),
                                               call.argument<cl_context>(0), CL_CONTEXT_DEVICES);
  return !devices.empty() &&
         query<std::size_t>(BUFSCOPE_REAL(call.route(), clGetDeviceInfo), devices[0], kPageSize);
}

}  // namespace

Import::Import(const Call& call) {
  const wire::Record inputs = call.inputs();
  const std::uint64_t flags = inputs.get(Field::Flags);
  const std::uint64_t pointer = inputs.get(Field::Pointer);
  const auto* pointed = reinterpret_cast<const void*>(static_cast<std::uintptr_t>(pointer));
  if (call.api() == wire::Api::clImportMemoryARM) {
    const std::uint64_t type = wire::armImportType(inputs);
    if (type == wire::kArmHost) place_.address = array_ = pointer;
    if (type != wire::kArmDmaBuf) return;
    takeDescriptor(readValue<int>(pointed).value_or(-1));
    programKeepsConsistent_ = wire::propertyOf(inputs, wire::kArmConsistency).value_or(0) == 0 &&
                              wire::propertyOf(inputs, wire::kArmProtected).value_or(0) == 0;
  } else if (const auto fd = wire::propertyOf(inputs, kExternalDmaBuf, 1)) {
    // A device list in front of it may leave the key at an odd place.
    takeDescriptor(static_cast<int>(*fd));
  } else if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    if (!pointsElsewhere(call.argument<cl_context>(0), flags))
      array_ = pointer;
    else if ((flags & kQualcommDescriptor) != 0)
      vendorsDescriptor_ = pointed;
  }
}

void Import::takeDescriptor(int fd) {
  const SyscallScope syscalls;
  const Descriptor descriptor = identify(fd);
  if (descriptor.kind != Descriptor::Kind::DmaBuf) return;
  place_.dmaBuf = descriptor.identity;
  size_ = descriptor.size;
}

void Import::readQualcommDescriptor(const Call& call) {
  constexpr std::uint32_t kIon = 0x40A8;
  constexpr std::uint32_t kDmaBuf = 0x411D;
  struct IonPointer {
    std::uint32_t type, cachePolicy;
    int fd;
    void* data;
  };
  if (!isQualcomms(call)) return;
  const std::uint32_t type = readValue<std::uint32_t>(vendorsDescriptor_).value_or(0);
  if (type != kIon && type != kDmaBuf) return;
  const auto descriptor = readValue<IonPointer>(vendorsDescriptor_);
  if (!descriptor) return;
  takeDescriptor(descriptor->fd);
  place_.address = toWord(descriptor->data);
}

void Import::finish(Call& call) {
  const SyscallScope syscalls;
  if (vendorsDescriptor_ != nullptr) readQualcommDescriptor(call);
  const MemoryLock lock;
  // The tracker joins these to the object when it hears of that.
  tellQueuedFrames();
  if (!areAllMappingsKnown()) noteUnjudged(wire::Limit::DeviceMappings);
  if (array_ != 0) {
    const Place mapped = Place::at(array_, 0);
    place_.dmaBuf = mapped.dmaBuf;
    place_.offset = mapped.offset;
  }
  place_.addTo(call.record());
  if (place_.dmaBuf == 0) return;
  const View* view = findView(call.result<cl_mem>());
  if (programKeepsConsistent_ && view != nullptr)
    watchDmaBuf(*view->storage, place_.dmaBuf);
  else
    stopWatchingDmaBuf(place_.dmaBuf);
}

}  // namespace bufscope::agent
