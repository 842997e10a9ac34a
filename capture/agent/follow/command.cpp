#include "capture/agent/follow/command.h"

#include "capture/agent/call.h"
#include "capture/agent/follow/allocations.h"
#include "capture/agent/follow/kernel_arguments.h"
#include "capture/agent/follow/shared_memory.h"
#include "capture/agent/record/readable.h"
#include "capture/wire/side.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Field;
using Role = Use::Role;
using Triple = std::array<std::size_t, 3>;
using wire::kDestination;
using wire::kMapped;
using wire::kSource;
using wire::Side;

Triple tripleOf(const wire::Record& inputs, Field field, std::size_t missing) {
  Triple triple{};
  for (std::size_t axis = 0; axis < triple.size(); ++axis)
    triple[axis] = inputs.find(field, axis).value_or(missing);
  return triple;
}

cl_mem handleOf(std::uint64_t word) { return reinterpret_cast<cl_mem>(word); }

/// A side that is a buffer or host memory, starting at `base`.
Rows plainRows(const wire::Record& inputs, const Side& side, std::uintptr_t base,
               std::size_t elementSize) {
  const Triple origin = tripleOf(inputs, side.offset, 0);
  const Triple size = tripleOf(inputs, Field::Size, 1);
  if (!inputs.has(side.rowPitch))
    return {base + origin[0], size[0] * size[1] * size[2] * elementSize};
  Rows rows{0,       size[0] * elementSize,
            size[1], static_cast<std::size_t>(inputs.get(side.rowPitch)),
            size[2], static_cast<std::size_t>(inputs.get(side.slicePitch))};
  if (rows.rowPitch == 0) rows.rowPitch = rows.rowBytes;
  if (rows.slicePitch == 0) rows.slicePitch = rows.rows * rows.rowPitch;
  return rows.movedTo(base + origin[0] + origin[1] * rows.rowPitch + origin[2] * rows.slicePitch);
}

Rows rowsOf(const wire::Record& inputs, const Side& side, const View& view,
            std::size_t elementSize) {
  if (view.elementSize == 0) return plainRows(inputs, side, view.rows.begin, elementSize);
  const Triple origin = tripleOf(inputs, side.offset, 0);
  const Triple size = tripleOf(inputs, Field::Size, 1);
  const Rows& all = view.rows;
  return {all.begin + origin[0] * view.elementSize + origin[1] * all.rowPitch +
              origin[2] * all.slicePitch,
          size[0] * view.elementSize,
          size[1],
          all.rowPitch,
          size[2],
          all.slicePitch};
}

Use* addUse(Command& command, cl_mem handle, Role role) {
  const View* view = findView(handle);
  if (view == nullptr) return nullptr;
  return &command.uses.emplace_back(Use{.storage = view->storage,
                                        .handle = handle,
                                        .rows = view->rows,
                                        .role = role,
                                        .flags = view->flags,
                                        .isImage = view->elementSize != 0});
}

/// A range that the driver will refuse counts as the whole object, in case it does not.
Use* addPartialUse(Command& command, const wire::Record& inputs, const Side& side, Role role,
                   std::size_t elementSize) {
  Use* use = addUse(command, handleOf(inputs.get(side.memory)), role);
  if (use == nullptr) return nullptr;
  const Rows rows = rowsOf(inputs, side, *findView(use->handle), elementSize);
  if (rows.isSound() && use->rows.bounds().contains(rows.bounds()))
    use->rows = rows;
  else
    command.hostSideIsLoose = true;
  return use;
}

void describeHostSide(const wire::Record& inputs, Command& command, Use* use,
                      std::size_t elementSize) {
  const bool reads = inputs.has(Field::Source);
  const Side& side = reads ? kDestination : kSource;
  Rows rows = plainRows(inputs, side, inputs.get(Field::Pointer), elementSize);
  if (inputs.get(Field::Pointer) == 0 || !rows.isSound()) return;
  const View* view = use != nullptr ? findView(use->handle) : nullptr;
  // Drivers disagree on which pitch lies between the layers of a 1D array.
  if (view != nullptr && view->rowsAreLayers && inputs.get(side.slicePitch) > rows.rowPitch) {
    rows.rowPitch = inputs.get(side.slicePitch);
    command.hostSideIsLoose = true;
  }
  if (!rows.isSound()) return;
  command.hostSideIsLoose |= view == nullptr || isSharedWithKernels(rows.bounds());
  (reads ? command.hostDestination : command.hostSource) = rows;
  if (use != nullptr && use->storage->array)
    use->withOwnArray = use->storage->array->addressesOf(use->rows.bounds()) == rows.bounds();
}

void describeTransfer(const wire::Record& inputs, Command& command) {
  std::size_t elementSize = 1;
  for (const Field field : {Field::Source, Field::Destination})
    if (const View* view = findView(handleOf(inputs.get(field))))
      elementSize = std::max(elementSize, view->elementSize);
  addPartialUse(command, inputs, kSource, Role::Reads, elementSize);
  addPartialUse(command, inputs, kDestination, Role::Writes, elementSize);
  if (inputs.has(Field::Pointer))
    describeHostSide(inputs, command, command.uses.empty() ? nullptr : &command.uses.back(),
                     elementSize);
}

void describeLaunch(const wire::Record& inputs, Command& command) {
  const KernelBindings* bound = bindingsOf(reinterpret_cast<cl_kernel>(inputs.get(Field::Kernel)));
  if (bound == nullptr || wire::launchesNothing(command.api, inputs)) return;
  for (std::uint32_t index = 0; index < bound->arguments.size(); ++index) {
    const auto [value, declared, pointer] = bound->arguments[index];
    cl_mem handle = pointer != 0 ? svmAt(pointer) : value;
    if (handle == nullptr || declared == wire::ArgumentUse::NotMemory) continue;
    // Pointers in SVM that is itself const may lead back into it.
    const Role role = pointer != 0                            ? Role::MayWrite
                      : declared == wire::ArgumentUse::Reads  ? Role::Reads
                      : declared == wire::ArgumentUse::Writes ? Role::Writes
                                                              : Role::MayWrite;
    if (Use* use = addUse(command, handle, role)) use->parameter = index;
  }
  for (const std::uintptr_t pointer : bound->indirect)
    if (cl_mem handle = svmAt(pointer)) addUse(command, handle, Role::MayWrite);
}

/// Gives the bytes that it names if they are no shared allocation's, and so the host's own.
Rows addPointerUse(Command& command, std::uintptr_t pointer, std::size_t size, Role role) {
  const Range allocation = sharedAllocationAt(pointer);
  const Range range = Range::of(reinterpret_cast<void*>(pointer), size);
  if (allocation.isEmpty()) return pointer != 0 ? Rows::of(range) : Rows();
  Use* use = addUse(command, svmAt(pointer), role);
  if (use != nullptr && size != 0 && allocation.contains(range))
    use->rows = {pointer - allocation.begin, size};
  else if (use != nullptr && (role == Role::Maps || role == Role::Writes))
    command.hostSideIsLoose = true;
  return {};
}

void describeByPointer(const Call& call, Command& command) {
  const wire::Record inputs = call.inputs();
  const std::size_t size = inputs.get(Field::Size);
  const std::uintptr_t pointer = inputs.get(Field::Pointer);
  const Action action = call.info().action;
  if (action == Action::Transfer) {
    command.hostSource =
        addPointerUse(command, inputs.get(Field::SourcePointer), size, Role::Reads);
    command.hostDestination = addPointerUse(command, pointer, size, Role::Writes);
    // A destination that the agent does not know may be a device's memory, so it is never staged.
    command.hostSideIsLoose |=
        !command.hostDestination.isEmpty() || isSharedWithKernels(command.hostSource.bounds());
  } else if (action == Action::Map || action == Action::Unmap) {
    addPointerUse(command, pointer, size, action == Action::Map ? Role::Maps : Role::Unmaps);
  } else {
    inputs.forEach(Field::Pointer,
                   [&](std::uint64_t each) { addPointerUse(command, each, 0, Role::Migrates); });
  }
}

void describeUses(const Call& call, Command& command) {
  if (call.info().byPointer) return describeByPointer(call, command);
  const wire::Record inputs = call.inputs();
  const auto addListed = [&](Role role) {
    inputs.forEach(Field::Memory,
                   [&](std::uint64_t word) { addUse(command, handleOf(word), role); });
  };
  switch (call.info().action) {
    case Action::Transfer:
    case Action::RecordTransfer:
      return describeTransfer(inputs, command);
    case Action::Launch:
    case Action::RecordLaunch:
      addListed(Role::MayWrite);
      return describeLaunch(inputs, command);
    case Action::Map:
      addPartialUse(command, inputs, kMapped, Role::Maps, 1);
      return;
    case Action::Unmap:
      return addListed(Role::Unmaps);
    default:
      return addListed(Role::Migrates);
  }
}

}  // namespace

void describeCommand(const Call& call, Command& command) {
  const wire::Record inputs = call.inputs();
  command.api = call.api();
  command.stack = call.stack();
  command.blocking = inputs.get(Field::Blocking) != 0;
  describeUses(call, command);
}

std::vector<StoragePtr> storagesRecordedBy(const Call& call) {
  Command command;
  describeUses(call, command);
  std::vector<StoragePtr> storages;
  storages.reserve(command.uses.size());
  for (const Use& use : command.uses) storages.push_back(use.storage);
  return storages;
}

std::optional<std::vector<cl_event>> waitListOf(const Call& call) {
  std::vector<cl_event> events;
  const std::size_t index = call.indexOf(Field::Wait);
  if (index == call.info().arity) return events;
  const auto count = call.argument<cl_uint>(index - 1);
  const auto* list = call.argument<const cl_event*>(index);
  if (count == 0 && list == nullptr) return events;
  if (count == 0 || !isReadable(list, count * sizeof(cl_event))) return std::nullopt;
  events.assign(list, list + count);
  return events;
}

std::uint64_t nextId() {
  static constinit std::uint64_t count = 0;
  return ++count;
}

}  // namespace bufscope::agent
