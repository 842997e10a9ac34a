#include "model/replay/job_layout.h"

#include <algorithm>
#include <numeric>

namespace bufscope {
namespace {

using ArgumentKind = wire::KeptArgument::Kind;

void checkArguments(const wire::KeptLaunch& launch, const std::vector<ParameterKind>& parameters,
                    bool followsPointers) {
  for (std::uint32_t index = 0; index < launch.memories.size(); ++index) {
    const auto isIt = [index](const wire::KeptArgument& argument) {
      return argument.kind == ArgumentKind::Memory && argument.memory == index;
    };
    if (std::ranges::none_of(launch.arguments, isIt) ||
        (followsPointers && launch.memories[index].address != 0))
      throw NotReplayable("the kernel follows pointers that lie in memory");
  }
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const wire::KeptArgument& argument = launch.arguments[index];
    const ParameterKind kind =
        index < parameters.size() ? parameters[index] : ParameterKind::Unknown;
    const bool isHandle = argument.kind == ArgumentKind::Value &&
                          (isMemory(kind) || kind == ParameterKind::Opaque) &&
                          argument.bytes.find_first_not_of('\0') != std::string::npos;
    if (argument.kind == ArgumentKind::Unset || argument.kind == ArgumentKind::ForeignPointer ||
        isHandle)
      throw NotReplayable("an argument is a host pointer, a queue or an unknown object");
  }
}

void placeMemories(ReplayJob& job) {
  const std::vector<wire::KeptMemory>& memories = job.launch.memories;
  std::vector<std::size_t> order(memories.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) {
    return std::pair(memories[index].storage, memories[index].origin);
  });
  job.places.resize(memories.size());
  const wire::KeptMemory* first = nullptr;
  for (const std::size_t index : order) {
    const wire::KeptMemory& memory = memories[index];
    const bool overlaps = first != nullptr && first->storage == memory.storage &&
                          memory.origin < first->origin + job.allocations.back().size;
    const bool hasImage = overlaps && (memory.isImage() || first->isImage());
    if (hasImage && !(memory.isDeclaredInput && first->isDeclaredInput))
      throw NotReplayable("an image shares its bytes with another argument");
    if (!overlaps || hasImage) {
      first = &memory;
      job.allocations.emplace_back();
    }
    job.places[index] = {static_cast<std::uint32_t>(job.allocations.size() - 1),
                         memory.origin - first->origin};
    job.allocations.back().size =
        std::max(job.allocations.back().size, job.places[index].offset + memory.size);
  }
  for (const wire::KeptArgument& argument : job.launch.arguments)
    if (argument.kind == ArgumentKind::Memory && argument.offset != 0)
      job.allocations[job.places[argument.memory].allocation].isSvm = true;
}

}  // namespace

ReplayJob layOutJob(const wire::KeptLaunch& launch, const std::vector<ParameterKind>& parameters,
                    bool followsPointers) {
  checkArguments(launch, parameters, followsPointers);
  ReplayJob job{launch};
  placeMemories(job);
  return job;
}

}  // namespace bufscope
