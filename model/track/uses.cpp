#include "model/track/uses.h"

#include "capture/wire/side.h"

namespace bufscope {
namespace {

using wire::Action;
using wire::ArgumentUse;
using wire::Field;
using wire::kDestination;
using wire::kMapped;
using wire::kSource;
using wire::Side;

/// `elementSize` is that of the image on the other side, if a buffer is copied to or from one.
Region regionOf(const wire::Record& inputs, const Side& side, const Memory& memory,
                std::uint64_t elementSize) {
  const auto origin = [&](std::size_t axis) { return inputs.find(side.offset, axis).value_or(0); };
  const auto size = [&](std::size_t axis) { return inputs.find(Field::Size, axis).value_or(1); };
  if (memory.adopted) return {};
  if (!inputs.find(side.offset, 1))
    return {memory.origin + origin(0), size(0) * size(1) * size(2) * elementSize};

  Region region{.rowBytes = size(0), .rows = size(1), .slices = size(2)};
  if (memory.image) {
    region.offset = origin(0) * memory.image->elementSize;
    region.rowBytes *= memory.image->elementSize;
    region.rowPitch = memory.image->rowPitch;
    region.slicePitch = memory.image->slicePitch;
  } else {
    const std::uint64_t rowPitch = inputs.get(side.rowPitch);
    const std::uint64_t slicePitch = inputs.get(side.slicePitch);
    region.offset = origin(0);
    region.rowPitch = rowPitch != 0 ? rowPitch : region.rowBytes;
    region.slicePitch = slicePitch != 0 ? slicePitch : region.rows * region.rowPitch;
  }
  region.offset += memory.origin + origin(1) * region.rowPitch + origin(2) * region.slicePitch;
  return region;
}

std::vector<Use> transferUses(const Call& call, ObjectTable& objects) {
  const wire::Record inputs = call.inputs();
  const MemoryPtr source = objects.share<Memory>(inputs.get(Field::Source), call);
  const MemoryPtr destination = objects.share<Memory>(inputs.get(Field::Destination), call);
  std::uint64_t elementSize = 1;
  for (const Memory* memory : {source.get(), destination.get()})
    if (memory != nullptr && memory->image) elementSize = memory->image->elementSize;

  std::vector<Use> uses;
  if (source)
    uses.push_back({source, regionOf(inputs, kSource, *source, elementSize), Access::Read});
  if (destination)
    uses.push_back(
        {destination, regionOf(inputs, kDestination, *destination, elementSize), Access::Write});
  return uses;
}

Access kernelAccess(const Memory& memory, ArgumentUse declared) {
  if (declared == ArgumentUse::Writes) return Access::Write;
  const bool readOnly = declared == ArgumentUse::Reads || memory.hasFlag(CL_MEM_READ_ONLY);
  return readOnly ? Access::Read : Access::MayWrite;
}

std::vector<Use> kernelUses(const Kernel& kernel) {
  std::vector<Use> uses;
  uses.reserve(kernel.arguments.size());
  for (std::uint32_t index = 0; index < kernel.arguments.size(); ++index) {
    const std::shared_ptr<Object>& object = kernel.arguments[index].object;
    if (!object || object->type != ObjectType::Memory) continue;
    MemoryPtr memory = std::static_pointer_cast<Memory>(object);
    const bool described = kernel.signature && index < kernel.signature->parameters.size();
    const ArgumentUse declared =
        described ? kernel.signature->parameters[index].use : ArgumentUse::Unknown;
    const Region region = memory->whole();
    const Access access = kernelAccess(*memory, declared);
    uses.push_back({std::move(memory), region, access, index,
                    declared == ArgumentUse::Reads || declared == ArgumentUse::Writes});
    if (const std::uint64_t pointer = kernel.arguments[index].pointer)
      uses.back().pointsAt = pointer - uses.back().memory->address;
  }
  for (const auto& [name, listed] : kernel.indirect)
    for (const MemoryPtr& memory : listed)
      if (memory->isHeld())
        uses.push_back({memory, memory->whole(), kernelAccess(*memory, ArgumentUse::Unknown)});
  return uses;
}

std::vector<Use> pointerUses(const Call& call, const ObjectTable& objects) {
  const wire::Record inputs = call.inputs();
  const Action action = call.action();
  const bool copies = inputs.has(Field::SourcePointer);
  std::vector<Use> uses;
  const auto add = [&](std::uint64_t pointer, Access access) {
    // Either side of a copy may be the host's own memory, at an address that was once shared.
    Memory* memory = copies ? objects.liveAllocationAt(pointer) : allocationNamed(pointer, objects);
    if (memory == nullptr || memory->info.kind == BufferKind::Managed) return;
    const std::uint64_t offset = pointer - memory->address;
    const bool ranged = action == Action::Transfer || action == Action::Map;
    const Region part{offset, std::min(inputs.get(Field::Size), memory->info.bytes - offset)};
    uses.push_back({memory->shared(), ranged ? part : memory->whole(), access});
  };
  if (copies) add(inputs.get(Field::SourcePointer), Access::Read);
  inputs.forEach(Field::Pointer, [&](std::uint64_t pointer) {
    add(pointer, action == Action::Transfer ? Access::Write : Access::None);
  });
  return uses;
}

/// Objects that a call names in a list, each used whole.
std::vector<Use> listedUses(const Call& call, ObjectTable& objects) {
  std::vector<Use> uses;
  call.inputs().forEach(Field::Memory, [&](std::uint64_t handle) {
    const MemoryPtr memory = objects.share<Memory>(handle, call);
    if (!memory) return;
    Access access = Access::None;
    if (call.action() == Action::Launch) access = kernelAccess(*memory, ArgumentUse::Unknown);
    if (call.action() == Action::Migrate &&
        (call.inputs().get(Field::Flags) & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0)
      access = Access::Write;
    uses.push_back({memory, memory->whole(), access});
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

std::vector<Use> usesOf(const Call& call, ObjectTable& objects) {
  if (wire::infoOf(call.api).byPointer) return pointerUses(call, objects);
  const wire::Record inputs = call.inputs();
  switch (call.action()) {
    case Action::Transfer:
    case Action::RecordTransfer:
      return transferUses(call, objects);
    case Action::Launch:
    case Action::RecordLaunch:
      if (const Kernel* kernel = objects.find<Kernel>(inputs.get(Field::Kernel)))
        return kernelUses(*kernel);
      return listedUses(call, objects);
    case Action::Replay: {
      const auto* recorded = objects.find<CommandBuffer>(inputs.get(Field::CommandBuffer));
      return recorded != nullptr ? recorded->uses : std::vector<Use>();
    }
    case Action::Map: {
      std::vector<Use> uses = listedUses(call, objects);
      for (Use& use : uses) use.region = regionOf(inputs, kMapped, *use.memory, 1);
      return uses;
    }
    default:
      return listedUses(call, objects);
  }
}

}  // namespace bufscope
