#include "model/track/uses.h"

#include "capture/wire/operands.h"

namespace bufscope {
namespace {

using wire::Action;
using wire::ArgumentUse;
using wire::Field;
using wire::Role;

wire::Layout layoutOf(const Memory* memory) {
  if (memory == nullptr) return {};
  if (!memory->image) return {memory->origin};
  const Memory::Image& image = *memory->image;
  return {memory->origin, image.elementSize, image.rowPitch, image.slicePitch};
}

Access accessFor(Role role) {
  return role == Role::Reads      ? Access::Read
         : role == Role::MayWrite ? Access::MayWrite
         : role == Role::Writes   ? Access::Write
                                  : Access::None;
}

Access kernelAccess(const Memory& memory, ArgumentUse declared) {
  return accessFor(
      wire::kernelRole(declared, memory.isAllocation(), memory.hasFlag(CL_MEM_READ_ONLY)).promised);
}

/// For a use whose access is all that is known of it.
Use plainUse(MemoryPtr memory, const Region& region, Access access, bool byKernel) {
  Use use{std::move(memory), region, access};
  if (access == Access::Read || access == Access::MayWrite)
    use.reading = byKernel ? Likelihood::Possible : Likelihood::Certain;
  return use;
}

void updateSettings(Kernel& kernel, const WorkSizes& sizes) {
  if (kernel.settings && kernel.settings->sizes == sizes) return;
  auto settings = makeLocal<LaunchSettings>(LaunchSettings{sizes, kernel.values});
  if (kernel.signature && kernel.signature->facts)
    settings->accesses = accessesOf(*kernel.signature->facts, sizes, kernel.values);
  kernel.settings = std::move(settings);
}

void applyCode(Use& use, const Kernel& kernel) {
  const auto& accesses = kernel.settings->accesses;
  if (use.parameter >= accesses.size() || !accesses[use.parameter]) return;
  // A pointer in memory may lead into any allocation, this one too.
  if (kernel.signature->facts->followsPointers && use.memory->root().isAllocation()) return;
  const ArgumentAccess& code = *accesses[use.parameter];
  use.code = {kernel.settings, &code};
  const bool mayWrite =
      code.stores == Likelihood::Possible && !use.memory->hasFlag(CL_MEM_READ_ONLY);
  const bool touches = code.loads != Likelihood::Never || code.stores != Likelihood::Never;
  use.access = code.stores == Likelihood::Certain ? Access::Write
               : mayWrite                         ? Access::MayWrite
               : touches                          ? Access::Read
                                                  : Access::None;
  use.reading = code.usesOld == Likelihood::Certain
                    ? Likelihood::Certain
                    : std::min(code.usesLoaded, Likelihood::Possible);
}

std::vector<Use> kernelUses(const Kernel& kernel) {
  std::vector<Use> uses;
  uses.reserve(kernel.arguments.size());
  for (std::uint32_t index = 0; index < kernel.arguments.size(); ++index) {
    const LocalPtr<Object>& object = kernel.arguments[index].object;
    if (!object || object->type != ObjectType::Memory) continue;
    auto& memory = static_cast<Memory&>(*object);
    const bool described = kernel.signature && index < kernel.signature->parameters.size();
    const ArgumentUse declared =
        described ? kernel.signature->parameters[index].use : ArgumentUse::Unknown;
    Use& use = uses.emplace_back(
        plainUse({object, &memory}, memory.whole(), kernelAccess(memory, declared), true));
    use.parameter = index;
    if (const std::uint64_t pointer = kernel.arguments[index].pointer)
      use.pointsAt = pointer - memory.address;
    applyCode(use, kernel);
    if (declared == ArgumentUse::Reads && use.code && use.code->stores != Likelihood::Never)
      memory.root().writtenThroughConst = true;
  }
  for (const auto& [name, listed] : kernel.indirect)
    for (const MemoryPtr& memory : listed)
      if (memory->isHeld())
        uses.push_back(
            plainUse(memory, memory->whole(), kernelAccess(*memory, ArgumentUse::Unknown), true));
  return uses;
}

std::vector<Use> pointerUses(const Call& call, const ObjectTable& objects) {
  const wire::Record inputs = call.inputs();
  const bool copies = inputs.has(Field::SourcePointer);
  std::vector<Use> uses;
  wire::forEachOperand(call.api, inputs, [&](const wire::Operand& operand) {
    const std::uint64_t pointer = operand.name;
    // Either side of a copy may be the host's own memory, at an address that was once shared.
    Memory* memory = copies ? objects.liveAllocationAt(pointer) : allocationNamed(pointer, objects);
    if (memory == nullptr || memory->info.kind == BufferKind::Managed) return;
    const std::uint64_t offset = pointer - memory->address;
    const Region part{offset, std::min(inputs.get(Field::Size), memory->info.bytes - offset)};
    uses.push_back(plainUse(memory->shared(), operand.part != nullptr ? part : memory->whole(),
                            accessFor(operand.role), false));
  });
  return uses;
}

std::vector<Use> objectUses(const Call& call, ObjectTable& objects) {
  const wire::Record inputs = call.inputs();
  const std::uint64_t unit = wire::unitOf(
      inputs, [&](std::uint64_t handle) { return layoutOf(objects.find<Memory>(handle)); });
  const bool discards = call.action() == Action::Migrate &&
                        (inputs.get(Field::Flags) & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
  std::vector<Use> uses;
  wire::forEachOperand(call.api, inputs, [&](const wire::Operand& operand) {
    MemoryPtr memory = objects.share<Memory>(operand.name, call);
    if (!memory) return;
    const Region region = operand.part == nullptr ? memory->whole()
                          : memory->adopted
                              ? Region()
                              : wire::bytesOf(inputs, *operand.part, layoutOf(memory.get()), unit);
    const Access access = operand.role == Role::MayWrite
                              ? kernelAccess(*memory, ArgumentUse::Unknown)
                          : discards ? Access::Write
                                     : accessFor(operand.role);
    uses.push_back(plainUse(std::move(memory), region, access, operand.role == Role::MayWrite));
  });
  return uses;
}

}  // namespace

Memory* allocationNamed(std::uint64_t pointer, const ObjectTable& objects) {
  Memory* memory = objects.allocationAt(pointer);
  if (memory == nullptr || memory->info.kind == BufferKind::Managed) return nullptr;
  return memory->isHeld() || !objects.takesAnyPointer ? memory : nullptr;
}

std::uint64_t hostAddressOf(const Call& call, const ObjectTable& objects) {
  const wire::Record inputs = call.inputs();
  if (!wire::infoOf(call.api).byPointer || call.action() == Action::Unmap)
    return inputs.get(Field::Pointer);
  if (!inputs.has(Field::SourcePointer)) return 0;
  for (const Field side : {Field::SourcePointer, Field::Pointer})
    if (objects.liveAllocationAt(inputs.get(side)) == nullptr) return inputs.get(side);
  return 0;
}

Region hostSideOf(const Call& call, const Command& transfer) {
  const wire::Record inputs = call.inputs();
  if (wire::infoOf(call.api).byPointer) return {transfer.hostAddress, inputs.get(Field::Size)};
  const std::uint64_t unit = wire::unitOf(inputs, [&](std::uint64_t /*handle*/) {
    return layoutOf(transfer.uses.empty() ? nullptr : transfer.uses.front().memory.get());
  });
  return wire::bytesOf(inputs, inputs.has(Field::Source) ? wire::kDestination : wire::kSource,
                       {transfer.hostAddress}, unit);
}

std::vector<Use> usesOf(const Call& call, ObjectTable& objects) {
  if (wire::infoOf(call.api).byPointer) return pointerUses(call, objects);
  const wire::Record inputs = call.inputs();
  if (call.action() == Action::Replay) {
    const auto* recorded = objects.find<CommandBuffer>(inputs.get(Field::CommandBuffer));
    return recorded != nullptr ? recorded->uses : std::vector<Use>();
  }
  Kernel* kernel = objects.find<Kernel>(inputs.get(Field::Kernel));
  if (kernel == nullptr) return objectUses(call, objects);
  updateSettings(*kernel, wire::workSizesOf(call.inputs(), call.api == wire::Api::clEnqueueTask));
  return kernelUses(*kernel);
}

}  // namespace bufscope
