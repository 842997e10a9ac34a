#include "capture/agent/pipeline/allocations.h"

#include "capture/agent/hashing/budget.h"
#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/kernel_arguments.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/pipeline/completion.h"
#include "capture/agent/record/channel.h"
#include "capture/wire/allocations.h"

namespace bufscope::agent {
namespace {

void stopWatchingSvm(std::uintptr_t start) {
  const View* view = findView(handleForSvm(start));
  if (view == nullptr) return;
  // Commands and buffers may keep the storage for a while, but its address is anyone's.
  Storage& storage = *view->storage;
  storage.freed = true;
  checkers().tell<&Checker::onStorageGone>(storage);
  unlistHostMemory(storage, std::exchange(storage.borrowed, {}));
  for (const MappedRegionPtr& mappedRegion : std::exchange(storage.mappedRegions, {}))
    unlistHostMemory(storage, mappedRegion->bounds());
  removeView(handleForSvm(start));
}

void watchSvm(Range range, cl_mem_flags flags, std::uint32_t stack) {
  const auto storage = std::make_shared<Storage>();
  storage->id = nextId();
  storage->handle = handleForSvm(range.begin);
  storage->whole = {0, range.size()};
  storage->isSvm = true;
  storage->array = std::make_unique<Array>();
  storage->array->host = Rows::of(range);
  storage->array->offsets = storage->whole;
  listHostMemory(*storage, storage->borrowed = range);
  addView(storage->handle, {storage, Rows::of(storage->whole), flags});
  settle(*storage, isEarlyHandOver(stack));
}

}  // namespace

void followAllocation(const Call& call) {
  const Range range =
      Range::of(call.result<void*>(), call.argument<std::size_t>(call.indexOf(wire::Field::Size)));
  if (range.begin == 0 || range.isEmpty()) return;
  const SyscallScope syscalls;
  const MemoryLock lock;
  stopWatchingSvm(range.begin);
  addSharedMemory(range);
  checkers().tell<&Checker::onSharedAllocated>(range);
  if (wire::allocatesSvm(call.api()) && (call.argument(1) & wire::kFineGrainFlag) == 0)
    watchSvm(range, call.argument(1), call.stack());
}

void followFree(const Call& call) {
  const SyscallScope syscalls;
  const MemoryLock lock;
  call.inputs().forEach(wire::Field::Pointer, [&call](std::uint64_t start) {
    if (call.info().action == wire::Action::QueuedFree && svmAt(start) != nullptr &&
        call.argument(call.indexOf(wire::Field::Callback)) != 0)
      noteUnjudged(wire::Limit::QueuedSvmFree);
    stopWatchingSvm(start);
    checkers().tell<&Checker::onSharedFreed>(start);
    // Until a queued free has run, or for good if it has a callback, kernels still reach it.
    if (call.info().action == wire::Action::Free) removeSharedMemory(start);
  });
}

void followPointerArgument(const Call& call) {
  const auto pointer = call.argument<std::uintptr_t>(2);
  bindArgument(call.argument<cl_kernel>(0), call.argument<cl_uint>(1), nullptr, pointer);
  bindValue(call.argument<cl_kernel>(0), call.argument<cl_uint>(1), sizeof pointer, nullptr);
  const MemoryLock lock;
  shareWithKernels(pointer);
}

void followExecInfo(const Call& call) {
  const std::uint64_t name = call.argument(1);
  if (name == wire::kSvmPointers || name == wire::kSvmPointersArm) {
    // The driver has read the list, so it can be read.
    const auto* list = call.argument<const std::uintptr_t*>(3);
    bindIndirect(call.argument<cl_kernel>(0),
                 {list, list != nullptr ? call.argument<std::size_t>(2) / sizeof *list : 0});
  } else if (name == wire::kSystemPointers || name == wire::kSystemPointersArm) {
    const MemoryLock lock;
    shareAllWithKernels();
  }
}

}  // namespace bufscope::agent
