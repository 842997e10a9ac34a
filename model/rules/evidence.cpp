#include "model/rules/evidence.h"

#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/rules/phrases.h"
#include "model/sharing/verdict.h"

namespace bufscope {
namespace {

using wire::MapMemory;

/// How long after a launch its effect may still be told.
constexpr Time kWaitForEffect = 2'000'000'000;

std::string whereText(const Observation& seen) {
  const wire::Fact& fact = seen.fact;
  const bool inHostSide = fact.kind == wire::FactKind::InFlight;
  if (!seen.memory || fact.size == 0 || seen.memory->image) return "";
  const std::uint64_t origin = inHostSide ? 0 : std::min(seen.memory->origin, fact.offset);
  const std::uint64_t first = fact.offset - origin;
  if (first == 0 && fact.size >= seen.memory->info.bytes) return "";
  if (seen.caught && !fact.has(wire::kBySystemCall | wire::kByTransfer))
    return fmt::format(", at byte {},", countText(first));
  return fmt::format(", within bytes {} to {},", countText(first),
                     countText(first + fact.size - 1));
}

/// As showsDevice(), of what the agent has hashed.
std::optional<bool> hashesShowDevice(const Memory& memory, const EvidenceWait& waited) {
  const auto behind = mapMemoryOf(memory, waited);
  if (!behind) return std::nullopt;
  return behind == MapMemory::Aliased && memory.root().device->showsWritesToHashes();
}

}  // namespace

std::optional<MapMemory> mapMemoryOf(const Memory& memory, const EvidenceWait& waited) {
  const Memory& root = memory.root();
  if (root.device == nullptr || root.onSeveralDevices || root.exposed ||
      root.info.kind == BufferKind::Usm)
    return MapMemory::Unknown;
  if (!root.device->probe) return waited.over ? std::optional(MapMemory::Unknown) : std::nullopt;
  // An image over a buffer may be converted on its way, whatever the buffer does.
  if (memory.image && !root.image) return MapMemory::Unknown;
  return root.device->probe->mapMemoryOf(traitsOf(root));
}

std::optional<bool> showsDevice(const Memory& memory, const EvidenceWait& waited) {
  const auto behind = mapMemoryOf(memory, waited);
  if (!behind) return std::nullopt;
  return behind == MapMemory::Aliased && !memory.root().device->probe->hasStaleCaches();
}

std::optional<bool> isConfirmed(const Observation& seen, const EvidenceWait& waited) {
  if (!seen.fact.has(wire::kIfAliased | wire::kIfCoherent)) return true;
  if (!seen.memory) return false;
  const auto shows = hashesShowDevice(*seen.memory, waited);
  if (shows != false || seen.fact.has(wire::kIfAliased)) return shows;
  // A device that works on a copy never writes behind the host's caches.
  return mapMemoryOf(*seen.memory, waited) == MapMemory::Reserved;
}

std::optional<Access> accessOf(const Command& command, const Use& use, const EvidenceWait& waited) {
  if (use.access != Access::MayWrite || !command.contentsChecked) return use.access;
  if (use.seen) {
    const auto trusted = use.seen->ifAliased ? hashesShowDevice(*use.memory, waited) : true;
    if (!trusted) return std::nullopt;
    if (*trusted && !use.seen->changed) return Access::Read;
    if (*trusted) return use.seen->amongOthers ? Access::MayWrite : Access::Write;
  } else if (!waited.over && waited.now < command.call.time + kWaitForEffect) {
    return std::nullopt;
  }
  // Most launches go unseen, to keep the check cheap, and are taken to do as the seen ones did.
  if (!command.kernel) return use.access;
  const auto history = command.kernel->parameterHistories.find(use.parameter);
  if (history == command.kernel->parameterHistories.end() || history->second.changes ||
      !history->second.kept)
    return use.access;
  const auto trusted =
      history->second.keptIfAliased ? hashesShowDevice(*history->second.kept, waited) : true;
  if (!trusted) return std::nullopt;
  return *trusted ? Access::Read : use.access;
}

bool isSeenToWrite(const Command& command, const Use& use) {
  if (!command.kernel) return false;
  const auto history = command.kernel->parameterHistories.find(use.parameter);
  return history != command.kernel->parameterHistories.end() && history->second.changes;
}

Explanation withCamera(Explanation text, const Observation& seen, std::string title) {
  if (!seen.camera) return text;
  const Memory& memory = *seen.memory;
  text.title = std::move(title);
  text.fix = fmt::format(
      "Keep {} mapped for writing while the camera has it: map it, with "
      "CL_MAP_WRITE_INVALIDATE_REGION, and wait for that before VIDIOC_QBUF, and unmap it after "
      "VIDIOC_DQBUF. Or import the frame's dma-buf (clImportMemoryARM, or "
      "cl_khr_external_memory_dma_buf), which needs no map.",
      named(memory));
  if (seen.camera->queued.stack != StackId{})
    text.related.push_back({"queued to the camera here", seen.camera->queued});
  return text;
}

std::string accessText(const Observation& seen, std::string_view object) {
  if (seen.camera && !seen.caught)
    return fmt::format("The camera filled {}, as V4L2 buffer {},", object, seen.camera->index);
  const char* who = seen.fact.has(wire::kByTransfer)     ? "A transfer"
                    : seen.fact.has(wire::kBySystemCall) ? "A system call"
                                                         : "The host";
  const char* verb = !seen.caught ? "changed" : seen.stores() ? "writes" : "reads";
  return fmt::format("{} {} {}{}", who, verb, object, whereText(seen));
}

}  // namespace bufscope
