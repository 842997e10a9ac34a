#include "capture/agent/follow/memory_objects.h"

#include <deque>

#include "capture/agent/call.h"
#include "capture/agent/driver.h"
#include "capture/agent/emulate/deliveries.h"
#include "capture/agent/follow/allocations.h"
#include "capture/agent/follow/follow.h"
#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/follow/shared_memory.h"
#include "capture/agent/hooks/contexts.h"
#include "capture/agent/record/readable.h"
#include "capture/agent/watch/safe_copy.h"
#include "capture/agent/watch/storage_watch.h"
#include "capture/agent/watch/touches.h"
#include "capture/agent/watch/window_watch.h"
#include "capture/wire/memory_flags.h"

namespace bufscope::agent {
namespace {

using wire::Api;
using wire::Field;
using wire::kDescriptorFlags;
using wire::kHostAccess;
using wire::kKernelAccess;

constexpr std::uint64_t kImportType = 0x40B2;
constexpr std::uint64_t kImportOfHostMemory = 0x40B3;

/// What the creating call says, which is all that is known before it is forwarded.
struct Request {
  explicit Request(const Call& call) {
    const wire::Record inputs = call.inputs();
    flags = inputs.get(Field::Flags);
    pointer = inputs.get(Field::Pointer);
    size = inputs.get(Field::Size);
    parent = reinterpret_cast<cl_mem>(inputs.get(Field::Parent));
    const Api api = call.api();
    if (api == Api::clCreateImage || api == Api::clCreateImageWithProperties) {
      const auto descriptor =
          readValue<cl_image_desc>(call.argument<void*>(call.indexOf(Field::Pointer) - 1))
              .value_or(cl_image_desc());
      parent = descriptor.buffer;
      rowPitch = descriptor.image_row_pitch;
      slicePitch = descriptor.image_slice_pitch;
      isImage = true;
    } else if (api == Api::clCreateImage2D || api == Api::clCreateImage3D) {
      rowPitch = call.argument(api == Api::clCreateImage2D ? 5 : 6);
      slicePitch = api == Api::clCreateImage3D ? call.argument(7) : 0;
      isImage = true;
    }
    importsHostMemory = api == Api::clImportMemoryARM;
    for (std::size_t i = 0; importsHostMemory && inputs.find(Field::Property, i); i += 2)
      if (inputs.find(Field::Property, i) == kImportType)
        importsHostMemory = inputs.find(Field::Property, i + 1) == kImportOfHostMemory;
    isForeign = call.info().action == wire::Action::CreateShared || api == Api::clImportMemoryARM ||
                api == Api::clCreatePipe || inputs.has(Field::Property) ||
                ((flags & CL_MEM_USE_HOST_PTR) != 0 && (flags & kDescriptorFlags) != 0);
  }

  bool hasArray() const {
    return (flags & CL_MEM_USE_HOST_PTR) != 0 && !isForeign && parent == nullptr && pointer != 0;
  }

  cl_mem_flags flags = 0;
  std::uintptr_t pointer = 0;
  std::size_t size = 0;
  cl_mem parent = nullptr;
  std::size_t rowPitch = 0;
  std::size_t slicePitch = 0;
  bool isImage = false;
  bool importsHostMemory = false;
  bool isForeign = false;  ///< Its bytes may be changed from outside OpenCL.
};

/// Without its storage, and as if it began there. Its pitches are those of the host's memory.
View shapeOf(const Call& call, const Request& request) {
  const auto memory = call.result<cl_mem>();
  const auto getInfo = BUFSCOPE_REAL(call.route(), clGetMemObjectInfo);
  View view{.rows = {0, request.size}, .flags = request.flags};
  if (call.api() == Api::clCreateSubBuffer) {
    const auto& region = *call.argument<const cl_buffer_region*>(3);
    view.rows = {region.origin, region.size};
  }
  if (call.api() == Api::clImportMemoryARM && request.size == SIZE_MAX)
    view.rows.rowBytes = query<std::size_t>(getInfo, memory, CL_MEM_SIZE).value_or(0);
  if (!request.isImage) return view;

  const auto size = [&](cl_image_info name) {
    const auto getImageInfo = BUFSCOPE_REAL(call.route(), clGetImageInfo);
    return std::max<std::size_t>(query<std::size_t>(getImageInfo, memory, name).value_or(0), 1);
  };
  const auto type = query<cl_mem_object_type>(getInfo, memory, CL_MEM_TYPE);
  view.elementSize = size(CL_IMAGE_ELEMENT_SIZE);
  view.rowsAreLayers = type == cl_mem_object_type{CL_MEM_OBJECT_IMAGE1D_ARRAY};
  const bool slicesAreLayers = type == cl_mem_object_type{CL_MEM_OBJECT_IMAGE2D_ARRAY};
  Rows& rows = view.rows;
  rows.rowBytes = size(CL_IMAGE_WIDTH) * view.elementSize;
  rows.rows = size(view.rowsAreLayers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
  rows.slices = size(slicesAreLayers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH);
  rows.rowPitch =
      std::max({rows.rowBytes, request.rowPitch, view.rowsAreLayers ? request.slicePitch : 0});
  if (request.parent != nullptr) rows.rowPitch = std::max(rows.rowPitch, size(CL_IMAGE_ROW_PITCH));
  rows.slicePitch = std::max(rows.rowPitch * rows.rows, request.slicePitch);
  return view;
}

/// Null if the array cannot be read, which is then for the driver to find out.
PagesPtr copyOf(const Rows& array) {
  if (!array.isSound() || !isReadable(reinterpret_cast<void*>(array.begin), 1)) return nullptr;
  // A driver may take the padding after the last row to be there too.
  PagesPtr copy = Pages::make(array.bounds().size() + array.slicePitch, array.begin);
  bool copied = copy != nullptr;
  array.forEachRun({0, array.bytes()}, [&](Range run, std::size_t /*place*/) {
    copied = copied && copySafely(copy->data() + (run.begin - array.begin), run);
  });
  return copied ? copy : nullptr;
}

PagesPtr createOverCopy(Call& call, const Request& request, wire::Fact& copying) {
  Rows array{request.pointer, request.size};
  // Only the driver knows the size of every format, so an image is made twice.
  if (request.isImage) {
    call.forward();
    if (call.result() == 0) return nullptr;
    array = shapeOf(call, request).rows.movedTo(request.pointer);
  }
  copying.since = wire::now();
  PagesPtr copy = copyOf(array);
  copying.until = wire::now();
  copying.size = array.bounds().size();
  copying.bytes = array.bytes();
  if (copy) call.replace(call.indexOf(Field::Pointer), copy->start());
  if (!request.isImage) {
    call.forward();
  } else if (copy) {
    BUFSCOPE_REAL(call.route(), clReleaseMemObject)(call.result<cl_mem>());
    call.retry();
  }
  return copy;
}

void addChild(cl_mem memory, View view, const View& parent) {
  view.storage = parent.storage;
  view.rows.begin += parent.rows.begin;
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess})
    if ((view.flags & group) == 0) view.flags |= parent.flags & group;
  // An image over another in a layout of its own.
  if (!parent.storage->whole.contains(view.rows.bounds()))
    parent.storage->stopWatching(wire::Limit::UnknownLayout);
  addView(memory, std::move(view));
}

void addStorage(const Call& call, const Request& request, View view, bool emulated, PagesPtr copy) {
  const auto storage = view.storage = std::make_shared<Storage>();
  storage->id = nextId();
  storage->handle = call.result<cl_mem>();
  storage->whole = view.rows.bounds();
  storage->privateCopy = std::move(copy);
  storage->emulated = emulated;
  if (request.isForeign) storage->stopWatching(wire::Limit::ForeignMemory);
  if (!view.rows.isSound()) storage->stopWatching(wire::Limit::UnknownLayout);
  const Rows host = view.rows.movedTo(request.pointer);
  if (request.hasArray() && isSharedAllocation(host.bounds())) {
    storage->stopWatching(wire::Limit::None);  // The host may touch it at any time.
  } else if (request.hasArray() && emulated != emulates()) {
    storage->stopWatching(wire::Limit::UnknownLayout);
  } else if (request.hasArray()) {
    storage->array = std::make_unique<Array>();
    storage->array->print = Fingerprint(host);
    storage->array->offsets = storage->whole;
  }
  if (storage->array || request.importsHostMemory) {
    storage->borrowed = host.bounds();
    storage->frame = frameHolding(request.pointer, call.stack());
    listHostMemory(*storage, storage->borrowed);
  }
  // Its bytes may be in host memory that the agent does not know of.
  if (request.isForeign && emulates()) shareAllWithKernels();
  addView(storage->handle, std::move(view));
  if (!storage->array) return;
  settle(*storage, isEarlyHandOver(call.stack()));
  guard(*storage);
}

/// So that a use of one gives a finding or a wrong result, and not a crash.
void keepOldPointersValid(const StoragePtr& destroyed) {
  constexpr std::size_t kMostKept = 16;
  struct Kept : std::deque<StoragePtr> {};
  if (!destroyed->emulated || destroyed->array || !destroyed->hasHostMemory()) return;
  Kept& kept = immortal<Kept>();
  kept.push_back(destroyed);
  if (kept.size() > kMostKept) kept.pop_front();
}

/// The driver reads the host's memory during the call, perhaps in the kernel.
class LiftForCreation {
 public:
  explicit LiftForCreation(const Request& request) {
    if (!checksAccess() || request.pointer == 0) return;
    const Range range = request.isImage
                            ? Range{request.pointer, UINTPTR_MAX}
                            : Range::of(reinterpret_cast<void*>(request.pointer), request.size);
    lift_ = liftGuards(range, Allowed::Loads);
  }
  LiftForCreation(const LiftForCreation&) = delete;
  ~LiftForCreation() {
    if (lift_) endLift(*lift_);
  }

 private:
  std::optional<LiftId> lift_;
};

}  // namespace

std::optional<wire::Fact> createAndFollow(Call& call) {
  if (!followsMemory()) {
    call.forward();
    return std::nullopt;
  }
  const Request request(call);
  // OpenCL 1.0 lacks the events and callbacks that the emulation needs.
  bool emulated = emulates() && !request.isForeign && request.parent == nullptr &&
                  versionOf(call.argument<cl_context>(0)) >= 110;
  if (emulated && request.hasArray()) {
    const MemoryLock lock;
    emulated = !isSharedAllocation({request.pointer, request.pointer + 1});
  }
  PagesPtr copy;
  wire::Fact copying{.kind = wire::FactKind::Copy, .flags = wire::kStores};
  {
    const LiftForCreation lift(request);
    if (emulated && request.hasArray()) {
      copy = createOverCopy(call, request, copying);
      emulated = copy != nullptr;
    } else {
      call.forward();
    }
  }
  if (call.result() == 0) return std::nullopt;
  copying.memory = call.result();

  const Unnoticed unnoticed;
  View view = shapeOf(call, request);
  const MemoryLock lock;
  if (const View* svm = request.hasArray() ? findView(svmAt(request.pointer)) : nullptr) {
    view.rows.begin = request.pointer - svm->storage->borrowed.begin;
    addChild(call.result<cl_mem>(), std::move(view), *svm);
  } else if (request.parent == nullptr) {
    addStorage(call, request, std::move(view), emulated, copy);
  } else if (const View* parent = findView(request.parent)) {
    addChild(call.result<cl_mem>(), std::move(view), *parent);
  } else {
    removeView(call.result<cl_mem>());
  }
  return copy ? std::optional(copying) : std::nullopt;
}

void followRelease(Call& call, cl_mem memory) {
  if (!followsMemory()) return;
  const Unnoticed unnoticed;
  const MemoryLock lock(&call);
  View* view = findView(memory);
  if (view == nullptr || !std::exchange(view->held, false)) return;
  Storage& storage = *view->storage;
  if (storage.heldViews == 1 && storage.isWatched()) {
    lookAtRetired(storage, isEarlyHandOver(call.stack()));
    for (const WindowPtr& window : storage.windows) lookAtReadWindow(storage, *window);
  }
  --storage.heldViews;
  guard(storage);
}

void followDestruction(cl_mem memory) {
  if (!followsMemory()) return;
  const Unnoticed unnoticed;
  const MemoryLock lock;
  // What the driver had mapped goes with it.
  if (const View* view = findView(memory))
    for (const WindowPtr& window : view->storage->windows)
      if (const CommandPtr map = window->mapCommand.lock();
          window->handle == memory && map && map->delivery)
        cancel(map->delivery);
  if (const View* view = findView(memory); view != nullptr && view->storage->handle == memory)
    keepOldPointersValid(view->storage);
  removeView(memory);
}

void* programsPointer(cl_mem memory, void* drivers) {
  if (!emulates()) return drivers;
  const MemoryLock lock;
  const View* view = findView(memory);
  const Pages* copy = view != nullptr ? view->storage->privateCopy.get() : nullptr;
  if (copy == nullptr || !copy->whole().meets(Range::of(drivers, 1))) return drivers;
  return reinterpret_cast<void*>(view->storage->borrowed.begin + (toWord(drivers) - copy->start()));
}

}  // namespace bufscope::agent
