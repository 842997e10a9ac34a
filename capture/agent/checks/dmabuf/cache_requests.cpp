#include "capture/agent/checks/dmabuf/cache_requests.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "capture/agent/base/readable.h"
#include "capture/agent/checks/dmabuf/dma_buf_watch.h"
#include "capture/agent/checks/dmabuf/mappings.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"
#include "capture/wire/devices.h"

namespace bufscope::agent {
namespace {

using wire::CacheRequester;
using wire::Field;
using Kind = Descriptor::Kind;

/// Of Rockchip's kernels. Its flags are those of DMA_BUF_IOCTL_SYNC.
struct PartialSync {
  std::uint64_t flags;
  std::uint32_t offset, length;
};

struct KbaseSync {
  std::uint64_t handle, address, size;
  std::uint8_t type;
  std::array<std::uint8_t, 7> padding;
};

struct KgslSync {
  unsigned long gpuAddress;
  std::uint32_t id, operation;
  std::size_t offset, length;
};
struct KgslObjectList {
  std::uint64_t objects;
  std::uint32_t objectSize, count;
};
struct KgslObject {
  std::uint64_t offset, length;
  std::uint32_t id, operation;
};

struct VivanteBuffers {
  std::uint64_t input, inputSize, output, outputSize;
};
struct VivanteCache {
  std::uint32_t command;
  std::array<std::uint32_t, 3> beforeStatus;
  std::int32_t status;
  std::array<std::uint32_t, 5> afterStatus;
  std::uint32_t operation;
  std::array<std::uint32_t, 3> afterOperation;
  std::uint64_t address, size;
};
static_assert(offsetof(VivanteCache, operation) == 40 && offsetof(VivanteCache, address) == 56);

constexpr unsigned kDmaBufSync = _IOW('b', 0, std::uint64_t);
constexpr unsigned kPartialSync = _IOW('b', 2, PartialSync);
constexpr unsigned kKbaseSync = _IOW(0x80, 15, KbaseSync);
constexpr unsigned kKgslSync = _IOW(0x09, 0x37, KgslSync);
constexpr unsigned kKgslObjectSync = _IOW(0x09, 0x49, KgslObjectList);
constexpr unsigned kVivanteInterface = 30000;
/// All three GPU drivers number these as wire::CacheWork does.
constexpr std::uint32_t kAnyWork = wire::kCleans | wire::kInvalidates;

template <typename T>
std::optional<T> readAt(std::uint64_t address) {
  return readValue<T>(reinterpret_cast<const void*>(static_cast<std::uintptr_t>(address)));
}

void emitRequest(const KernelRequest& request, CacheRequester requester, std::uint32_t work,
                 const Place& place) {
  if (work == 0 || work > kAnyWork || !isConnected()) return;
  RecordBuilder record;
  record.add(Field::Type, requester);
  record.add(Field::Flags, work);
  record.add(Field::Since, request.began);
  place.addTo(record);
  if (request.stack != 0) record.add(Field::Id, request.stack);
  record.emit(wire::Kind::CacheRequest);
}

void noteDmaBufSync(const KernelRequest& request, std::uint64_t offset, std::uint64_t size) {
  constexpr std::uint64_t kWrite = 2;
  constexpr std::uint64_t kEnd = 4;
  const auto flags = readValue<std::uint64_t>(request.argument);
  if (!flags) return;
  const bool writes = (*flags & kWrite) != 0;
  const bool ends = (*flags & kEnd) != 0;
  // The end of a read leaves nothing to write out, and the start of a write nothing to see.
  constexpr std::uint64_t kRead = 1;
  if (ends ? writes : (*flags & kRead) != 0)
    emitRequest(request, ends ? CacheRequester::DmaBufEnd : CacheRequester::DmaBufStart,
                ends ? wire::kCleans : wire::kInvalidates,
                {.size = size, .dmaBuf = request.to.identity, .offset = offset});
  if (ends)
    endCpuAccess(request.to.identity, writes);
  else
    beginCpuAccess(request.to.identity, writes);
}

/// KGSL names an object by its id, which is also the page at which it is mapped.
void noteKgslObject(const KernelRequest& request, KgslObject object) {
  constexpr std::uint32_t kRanged = 1U << 31;
  const std::uint64_t offset = std::uint64_t{object.id} * getpagesize();
  const bool ranged = (object.operation & kRanged) != 0;
  Place place;
  for (const DeviceMapping& mapping : deviceMappings()) {
    if (mapping.of.kind != Kind::Kgsl || mapping.fd != request.fd || mapping.offset != offset)
      continue;
    const std::uint64_t size = mapping.addresses.size();
    if (!ranged) place = {mapping.addresses.begin, size};
    if (ranged && object.offset < size)
      place = {mapping.addresses.begin + object.offset,
               std::min(object.length, size - object.offset)};
  }
  emitRequest(request, CacheRequester::Kgsl, object.operation & kAnyWork, place);
}

void noteKgslList(const KernelRequest& request) {
  constexpr std::uint32_t kMostObjects = 128;
  const auto list = readValue<KgslObjectList>(request.argument);
  if (!list || list->objectSize < sizeof(KgslObject)) return;
  for (std::uint64_t i = 0; i < std::min(list->count, kMostObjects); ++i)
    if (const auto object = readAt<KgslObject>(list->objects + i * list->objectSize))
      noteKgslObject(request, *object);
}

void noteVivante(const KernelRequest& request) {
  constexpr std::uint32_t kCacheCommand = 14;
  const auto buffers = readValue<VivanteBuffers>(request.argument);
  if (!buffers || buffers->inputSize < sizeof(VivanteCache)) return;
  const auto asked = readAt<VivanteCache>(buffers->input);
  if (!asked || asked->command != kCacheCommand) return;
  // The ioctl succeeds even if the command fails.
  if (const auto answered = readAt<VivanteCache>(buffers->output);
      answered && answered->status == 0)
    emitRequest(request, CacheRequester::Vivante, asked->operation,
                Place::at(asked->address, asked->size));
}

}  // namespace

bool mayBeCacheRequest(unsigned number) {
  if (number == kDmaBufSync || number == kPartialSync) return true;
  return (number == kKbaseSync || number == kKgslSync || number == kKgslObjectSync ||
          number == kVivanteInterface) &&
         isConnected();
}

void noteCacheRequest(const KernelRequest& request) {
  const auto is = [&](Kind kind, unsigned number) {
    return request.to.kind == kind && request.number == number;
  };
  if (is(Kind::DmaBuf, kDmaBufSync)) {
    noteDmaBufSync(request, 0, request.to.size);
  } else if (is(Kind::DmaBuf, kPartialSync)) {
    if (const auto part = readValue<PartialSync>(request.argument))
      noteDmaBufSync(request, part->offset, part->length);
  } else if (is(Kind::Mali, kKbaseSync)) {
    if (const auto sync = readValue<KbaseSync>(request.argument); sync && sync->type < kAnyWork)
      emitRequest(request, CacheRequester::Kbase, sync->type, Place::at(sync->address, sync->size));
  } else if (is(Kind::Kgsl, kKgslSync)) {
    if (const auto sync = readValue<KgslSync>(request.argument))
      noteKgslObject(request, {sync->offset, sync->length, sync->id, sync->operation});
  } else if (is(Kind::Kgsl, kKgslObjectSync)) {
    noteKgslList(request);
  } else if (is(Kind::Vivante, kVivanteInterface)) {
    noteVivante(request);
  }
}

}  // namespace bufscope::agent
