#include "model/track/memory_description.h"

#include <algorithm>

#include "capture/wire/memory_flags.h"

namespace bufscope {
namespace {

using wire::Field;
using wire::kHostAccess;
using wire::kKernelAccess;

constexpr cl_mem_flags kStorage =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// The handle types of cl_khr_external_memory.
constexpr std::uint64_t kFirstExternalHandle = 0x2060;
constexpr std::uint64_t kLastExternalHandle = 0x2069;

bool hasExternalHandle(const wire::Record& inputs) {
  bool found = false;
  // A device list in front of it may leave the key at an odd place.
  inputs.forEach(Field::Property, [&found](std::uint64_t word) {
    found |= word >= kFirstExternalHandle && word <= kLastExternalHandle;
  });
  return found;
}

bool usesVivante(const Process& process) {
  return std::ranges::any_of(process.devices, [](const auto& entry) {
    return wire::isVivante(entry.second->info.platform);
  });
}

void describeImage(Memory& memory, const wire::Record& outputs) {
  const auto extent = [&](std::size_t axis) {
    return std::max<std::uint64_t>(outputs.find(Field::Extent, axis).value_or(1), 1);
  };
  Memory::Image& image = memory.image.emplace(Memory::Image());
  image.elementSize = std::max<std::uint64_t>(outputs.get(Field::ElementSize), 1);
  image.rowBytes = extent(0) * image.elementSize;
  image.rowPitch = std::max(outputs.get(Field::SourceRowPitch), image.rowBytes);
  image.slicePitch = image.rowPitch * extent(1);
  image.format = {static_cast<std::uint32_t>(outputs.get(Field::ChannelOrder)),
                  static_cast<std::uint32_t>(outputs.get(Field::ChannelType))};
  image.isLinear = outputs.get(Field::Type) == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  // Drivers report the size of an image over a buffer in more than one way.
  if (memory.hasParent || memory.info.bytes == 0) memory.info.bytes = image.slicePitch * extent(2);
}

void inherit(Memory& memory, const Memory& parent, std::uint64_t offset) {
  memory.info.parent = parent.info.id;
  memory.origin = parent.origin + offset;
  memory.hostAddress = parent.hostAddress != 0 ? parent.hostAddress + offset : 0;
  memory.info.flags |= parent.info.flags & kStorage;
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess})
    if (!memory.hasFlag(group)) memory.info.flags |= parent.info.flags & group;
}

}  // namespace

void describeMemory(Memory& memory, const Call& creation, const wire::Record& outputs,
                    const Process& process) {
  const wire::Record inputs = creation.inputs();
  BufferInfo& info = memory.info;
  info.flags = inputs.get(Field::Flags);
  info.bytes = outputs.find(Field::Size).value_or(inputs.get(Field::Size));
  memory.hasParent = memory.owner && memory.owner->type == ObjectType::Memory;

  if (outputs.has(Field::ElementSize)) {
    info.kind = BufferKind::Image;
    describeImage(memory, outputs);
  } else if (memory.hasParent && !memory.parent()->isAllocation()) {
    info.kind = BufferKind::SubBuffer;
  } else if (creation.api == wire::Api::clCreatePipe) {
    info.kind = BufferKind::Pipe;
  }

  memory.needsAcquire =
      creation.action() == wire::Action::CreateShared || hasExternalHandle(inputs);
  const bool imported = memory.needsAcquire || creation.api == wire::Api::clImportMemoryARM ||
                        wire::pointsElsewhere(info.flags, usesVivante(process));
  if (imported) info.kind = BufferKind::Import;
  // Properties that bufscope does not know may give it contents from elsewhere.
  memory.exposed = imported || inputs.has(Field::Property);
  if (memory.hasFlag(CL_MEM_USE_HOST_PTR) && !imported)
    memory.hostAddress = inputs.get(Field::Pointer);
  if (memory.hasFlag(CL_MEM_COPY_HOST_PTR) && !imported)
    memory.copiedFrom = inputs.get(Field::Pointer);
  if (const Memory* parent = memory.parent())
    inherit(memory, *parent,
            parent->isAllocation() ? inputs.get(Field::Pointer) - parent->address
                                   : outputs.get(Field::Offset));
}

}  // namespace bufscope
