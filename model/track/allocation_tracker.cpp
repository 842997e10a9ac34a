#include "model/track/allocation_tracker.h"

#include <algorithm>

#include "capture/wire/allocations.h"
#include "model/track/allocation_events.h"

namespace bufscope {

using wire::Action;
using wire::Api;
using wire::Field;

Memory* AllocationTracker::add(std::uint64_t address, std::uint64_t bytes, const Call& call,
                               LocalPtr<Object> owner) {
  if (address == 0 || bytes == 0 || address + bytes < address) return nullptr;
  // These were freed in a way that the capture does not show, as with their context.
  for (const MemoryPtr& gone : process_.objects.placeAllocation(address, bytes)) {
    objects_.release(*gone, call);
    objects_.markDestroyed(*gone, call.time);
  }
  auto& memory = static_cast<Memory&>(objects_.create(
      ObjectType::Memory, wire::handleOfAllocation(address), call, std::move(owner)));
  memory.address = address;
  memory.info.bytes = bytes;
  return &memory;
}

void AllocationTracker::allocate(const Call& call, const wire::Record& outputs) {
  const wire::Record inputs = call.inputs();
  Object& context =
      process_.objects.findOrAdopt(ObjectType::Context, inputs.get(Field::Context), call);
  Memory* memory =
      add(outputs.get(Field::Pointer), inputs.get(Field::Size), call, context.shared_from_this());
  if (memory == nullptr) return;
  BufferInfo& info = memory->info;
  info.flags = inputs.get(Field::Flags);
  info.kind = wire::allocatesSvm(call.api) ? BufferKind::Svm : BufferKind::Usm;
  info.grain = call.api == Api::clHostMemAllocINTEL     ? Grain::Host
               : call.api == Api::clSharedMemAllocINTEL ? Grain::Shared
               : call.api == Api::clDeviceMemAllocINTEL ? Grain::Device
               : memory->hasFlag(wire::kFineGrainFlag)  ? Grain::Fine
                                                        : Grain::Coarse;
  objects_.announce(*memory);
}

void AllocationTracker::checkContext(const Memory& memory, const Object* context, const Call& call,
                                     bool frees) {
  const Object* own = memory.owner.get();
  if (context != nullptr && own != nullptr && context->handle != own->handle && !memory.adopted)
    observers_.notify<&Observer::onWrongOwnerUse>(WrongOwnerUse{memory, call, frees, context});
}

Memory* AllocationTracker::allocationToFree(std::uint64_t pointer, const Call& call) {
  Memory* memory = process_.objects.allocationAt(pointer);
  if (memory == nullptr || memory->info.kind == BufferKind::Managed) return nullptr;
  const bool isStart = pointer == memory->address;
  if (isStart && memory->isHeld()) return memory;
  if (memory->adopted) return nullptr;
  if (isStart)
    observers_.notify<&Observer::onExcessRelease>(*memory, call);
  else if (memory->isHeld())
    observers_.notify<&Observer::onInteriorFree>(*memory, call, pointer - memory->address);
  return nullptr;
}

void AllocationTracker::beginFree(Memory& memory, Call& call) {
  if (call.api != Api::clMemBlockingFreeINTEL) observers_.notify<&Observer::onFree>(memory, call);
  call.subject = memory.shared_from_this();
  objects_.release(memory, call);
}

void AllocationTracker::endFree(Call& call) {
  const auto memory = std::static_pointer_cast<Memory>(std::exchange(call.subject, nullptr));
  if (!memory) return;
  if (call.status != 0) return objects_.retain(*memory, call);
  if (call.api == Api::clMemBlockingFreeINTEL) commands_.completeUsesOf(*memory);
  objects_.markDestroyed(*memory, call.end);
}

void AllocationTracker::checkCommand(const Call& call) {
  Command& command = *call.command;
  if (Memory* host = process_.objects.liveAllocationAt(command.hostAddress);
      host != nullptr && call.action() == Action::Transfer &&
      host->info.kind != BufferKind::Managed)
    command.hostAllocation = host->shared();
  const bool frees = call.action() == Action::QueuedFree;
  if (command.hasFreeCallback) return;  // Its pointers are the callback's business.
  if (frees)
    call.inputs().forEach(Field::Pointer,
                          [&](std::uint64_t pointer) { allocationToFree(pointer, call); });
  for (const Use& use : command.uses) {
    Memory& root = use.memory->root();
    if (!root.isAllocation()) continue;
    // A kernel's arguments have had their turn.
    if (!frees && (&root != use.memory.get() || use.parameter == Use::kNoParameter))
      objects_.noteUse(root, call);
    // Where the host can use it as its own memory, so can a command of another context.
    const Grain grain = root.info.grain;
    const bool asHostMemory =
        command.isKernels(use)
            ? process_.objects.takesAnyPointer && grain != Grain::Coarse && grain != Grain::Device
            : grain == Grain::Host || grain == Grain::Shared;
    if (&root == use.memory.get() && root.isHeld() && !asHostMemory)
      checkContext(root, command.queue->owner.get(), call, frees);
  }
}

void AllocationTracker::begin(Call& call) {
  if (call.command) return checkCommand(call);
  if (call.action() != Action::Free) return;
  const wire::Record inputs = call.inputs();
  Memory* memory = allocationToFree(inputs.get(Field::Pointer), call);
  if (memory == nullptr) return;
  checkContext(*memory, process_.objects.find(ObjectType::Context, inputs.get(Field::Context)),
               call, true);
  beginFree(*memory, call);
}

void AllocationTracker::setExecInfo(const Call& call) {
  const wire::Record inputs = call.inputs();
  Kernel* kernel = process_.objects.find<Kernel>(inputs.get(Field::Kernel));
  const std::uint64_t name = inputs.get(Field::Query);
  if (kernel == nullptr) return;
  if (wire::isPointerList(name)) {
    std::vector<MemoryPtr>& listed = kernel->indirect[name] = {};
    inputs.forEach(Field::Pointer, [&](std::uint64_t pointer) {
      if (Memory* memory = process_.objects.liveAllocationAt(pointer))
        listed.push_back(memory->shared());
    });
  } else if (name >= wire::kAllHostUsm && name <= wire::kAllSharedUsm) {
    const Grain grain = name == wire::kAllHostUsm     ? Grain::Host
                        : name == wire::kAllDeviceUsm ? Grain::Device
                                                      : Grain::Shared;
    kernel->reachesAll[number(grain)] = inputs.get(Field::Value) != 0;
  }
}

void AllocationTracker::end(Call& call, const wire::Record& outputs) {
  const Action action = call.action();
  if (action == Action::Free) return endFree(call);
  if (call.status != 0) return;
  if (action == Action::Allocate) return allocate(call, outputs);
  if (action == Action::SetExecInfo) return setExecInfo(call);
  // With a callback, it is for that to free them.
  if (action != Action::QueuedFree || !call.command || call.command->hasFreeCallback) return;
  for (const Use& use : call.command->uses) {
    Memory& memory = *use.memory;
    const bool isNamed = std::ranges::count(call.values, memory.address) != 0;
    if (!memory.isHeld() || !isNamed) continue;
    memory.queuedFree = call.command;
    objects_.release(memory, call);
    if (call.command->isComplete()) objects_.markDestroyed(memory, call.end);
  }
}

}  // namespace bufscope
