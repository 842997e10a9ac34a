#include "capture/agent/memory/command.h"

#include "capture/agent/base/readable.h"
#include "capture/agent/memory/kernel_arguments.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/record/call.h"
#include "capture/wire/operands.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Field;
using Role = Use::Role;

cl_mem handleOf(std::uint64_t word) { return reinterpret_cast<cl_mem>(word); }

wire::Layout layoutOf(std::uint64_t handle) {
  const View* view = findView(handleOf(handle));
  if (view == nullptr) return {};
  return {view->rows.begin, view->elementSize, view->rows.rowPitch, view->rows.slicePitch};
}

Rows rowsOf(const wire::Box& box) {
  const auto word = [](std::uint64_t value) { return static_cast<std::size_t>(value); };
  return {word(box.offset),   word(box.rowBytes), word(box.rows),
          word(box.rowPitch), word(box.slices),   word(box.slicePitch)};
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
void addObjectUse(Command& command, const wire::Record& inputs, const wire::Operand& operand,
                  std::uint64_t unit) {
  Use* use = addUse(command, handleOf(operand.name), operand.role);
  if (use == nullptr || operand.part == nullptr) return;
  const Rows rows = rowsOf(wire::bytesOf(inputs, *operand.part, layoutOf(operand.name), unit));
  if (rows.isSound() && use->rows.bounds().contains(rows.bounds()))
    use->rows = rows;
  else
    command.hostSideIsLoose = true;
}

void describeHostSide(const wire::Record& inputs, Command& command, std::uint64_t unit) {
  Use* use = command.uses.empty() ? nullptr : &command.uses.back();
  const bool reads = inputs.has(Field::Source);
  const wire::Side& side = reads ? wire::kDestination : wire::kSource;
  Rows rows = rowsOf(wire::bytesOf(inputs, side, {inputs.get(Field::Pointer)}, unit));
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

void describeLaunch(const wire::Record& inputs, Command& command) {
  const KernelBindings* bound = bindingsOf(reinterpret_cast<cl_kernel>(inputs.get(Field::Kernel)));
  if (bound == nullptr || wire::launchesNothing(command.api, inputs)) return;
  for (std::uint32_t index = 0; index < bound->arguments.size(); ++index) {
    const auto [value, declared, pointer] = bound->arguments[index];
    cl_mem handle = pointer != 0 ? svmAt(pointer) : value;
    if (handle == nullptr || declared == wire::ArgumentUse::NotMemory) continue;
    const Role role = wire::kernelRole(declared, pointer != 0, false).possible;
    if (Use* use = addUse(command, handle, role)) use->parameter = index;
  }
  for (const std::uintptr_t pointer : bound->indirect)
    if (cl_mem handle = svmAt(pointer)) addUse(command, handle, Role::MayWrite);
}

void addPointerUse(Command& command, const wire::Record& inputs, const wire::Operand& operand) {
  const std::uintptr_t pointer = operand.name;
  const std::size_t size = operand.part != nullptr ? inputs.get(Field::Size) : 0;
  const Range allocation = sharedAllocationAt(pointer);
  const Range range = Range::of(reinterpret_cast<void*>(pointer), size);
  if (!allocation.isEmpty()) {
    Use* use = addUse(command, svmAt(pointer), operand.role);
    if (use != nullptr && size != 0 && allocation.contains(range))
      use->rows = {pointer - allocation.begin, size};
    else if (use != nullptr && (use->role == Role::Maps || use->role == Role::Writes))
      command.hostSideIsLoose = true;
  } else if (pointer != 0 && operand.role == Role::Reads) {
    command.hostSource = Rows::of(range);
  } else if (pointer != 0 && operand.role == Role::Writes) {
    command.hostDestination = Rows::of(range);
  }
}

void describeUses(const Call& call, Command& command) {
  const wire::Record inputs = call.inputs();
  const bool byPointer = call.info().byPointer;
  const std::uint64_t unit = wire::unitOf(inputs, layoutOf);
  wire::forEachOperand(call.api(), inputs, [&](const wire::Operand& operand) {
    byPointer ? addPointerUse(command, inputs, operand)
              : addObjectUse(command, inputs, operand, unit);
  });
  if (inputs.has(Field::Kernel)) describeLaunch(inputs, command);
  if (call.info().action != Action::Transfer || !inputs.has(Field::Pointer)) return;
  if (!byPointer) return describeHostSide(inputs, command, unit);
  // A destination that the agent does not know may be a device's memory, so it is never staged.
  command.hostSideIsLoose |=
      !command.hostDestination.isEmpty() || isSharedWithKernels(command.hostSource.bounds());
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
  if (count == 0 || !isArgumentReadable(list, count * sizeof(cl_event))) return std::nullopt;
  events.assign(list, list + count);
  return events;
}

std::uint64_t nextId() {
  static constinit std::uint64_t count = 0;
  return ++count;
}

}  // namespace bufscope::agent
