#include "capture/agent/pipeline/memory_objects.h"

#include "capture/agent/hashing/budget.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/creation.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/pipeline/completion.h"
#include "capture/wire/memory_flags.h"

namespace bufscope::agent {
namespace {

using wire::kHostAccess;
using wire::kKernelAccess;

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

void addStorage(const Creation& creation, View view) {
  const Call& call = creation.call;
  const MemoryRequest& request = creation.request;
  // Whatever makes a checker want every launch also makes it want every buffer.
  if (!checkers().needEveryLaunch && call.api() == wire::Api::clCreateBuffer &&
      !request.isForeign && !request.hasArray() && view.rows.isSound())
    return addDormantBuffer(call.result<cl_mem>(), request.size, request.flags);
  const auto storage = view.storage = std::make_shared<Storage>();
  storage->id = nextId();
  storage->handle = call.result<cl_mem>();
  storage->whole = view.rows.bounds();
  storage->privateCopy = creation.privateCopy;
  storage->shadowed = creation.shadowed;
  storage->poisoned = creation.poisoned;
  if (request.isForeign) storage->stopWatching(wire::Limit::ForeignMemory);
  if (creation.overruns && request.hasArray()) storage->stopWatching(wire::Limit::None);
  if (!view.rows.isSound()) storage->stopWatching(wire::Limit::UnknownLayout);
  const Rows host = view.rows.movedTo(request.pointer);
  if (request.hasArray() && isSharedAllocation(host.bounds())) {
    storage->stopWatching(wire::Limit::None);  // The host may touch it at any time.
  } else if (request.hasArray() && creation.shadowFailed) {
    storage->stopWatching(wire::Limit::UnknownLayout);
  } else if (request.hasArray()) {
    storage->array = std::make_unique<Array>();
    storage->array->host = host;
    storage->array->offsets = storage->whole;
  }
  if (storage->array || request.importsHostMemory) {
    storage->borrowed = host.bounds();
    storage->frame = frameHolding(request.pointer, call.stack());
    listHostMemory(*storage, storage->borrowed);
  }
  addView(storage->handle, std::move(view));
  checkers().tell<&Checker::onStorageCreated>(*storage, request);
  if (storage->array) settle(*storage, isEarlyHandOver(call.stack()));
}

/// The driver reads the host's memory during the call, perhaps in the kernel.
class LiftForCreation {
 public:
  explicit LiftForCreation(const MemoryRequest& request) {
    if (request.pointer == 0) return;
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
  Creation creation{call, MemoryRequest(call)};
  const MemoryRequest& request = creation.request;
  {
    const LiftForCreation lift(request);
    checkers().tell<&Checker::beforeCreate>(creation);
    if (!creation.forwarded) call.forward();
  }
  if (call.result() == 0) return std::nullopt;

  const SyscallScope syscalls;
  View view = shapeOf(call, request);
  const MemoryLock lock;
  if (const View* svm = request.hasArray() ? findView(svmAt(request.pointer)) : nullptr) {
    view.rows.begin = request.pointer - svm->storage->borrowed.begin;
    addChild(call.result<cl_mem>(), std::move(view), *svm);
  } else if (request.parent == nullptr) {
    addStorage(creation, std::move(view));
  } else if (const View* parent = findView(request.parent)) {
    addChild(call.result<cl_mem>(), std::move(view), *parent);
  } else {
    removeView(call.result<cl_mem>());
  }
  return creation.copying;
}

void followRelease(Call& call, cl_mem memory) {
  if (!followsMemory()) return;
  const SyscallScope syscalls;
  const MemoryLock lock(&call);
  View* view = findView(memory);
  if (view == nullptr || !std::exchange(view->held, false)) return;
  Storage& storage = *view->storage;
  if (storage.heldViews == 1) checkers().tell<&Checker::beforeLastRelease>(storage, call.stack());
  --storage.heldViews;
  checkers().tell<&Checker::onStorageChanged>(storage);
}

void followDestruction(cl_mem memory) {
  if (!followsMemory()) return;
  const SyscallScope syscalls;
  const MemoryLock lock;
  if (const View* view = findView(memory))
    checkers().tell<&Checker::onDestroyed>(view->storage, memory);
  removeView(memory);
}

cl_mem_flags programsFlags(cl_mem memory, cl_mem_flags drivers) {
  if (!followsMemory()) return drivers;
  const MemoryLock lock;
  const View* view = findView(memory);
  return view != nullptr && view->storage->poisoned ? drivers & ~CL_MEM_COPY_HOST_PTR : drivers;
}

void* programsPointer(cl_mem memory, void* drivers) {
  if (!followsMemory()) return drivers;
  const MemoryLock lock;
  const View* view = findView(memory);
  const Pages* copy = view != nullptr ? view->storage->privateCopy.get() : nullptr;
  if (copy == nullptr || !copy->whole().meets(Range::of(drivers, 1))) return drivers;
  return reinterpret_cast<void*>(view->storage->borrowed.begin + (toWord(drivers) - copy->start()));
}

}  // namespace bufscope::agent
