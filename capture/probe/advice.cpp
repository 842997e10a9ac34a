#include "capture/probe/advice.h"

#include <algorithm>
#include <functional>

#include "capture/probe/rows.h"

namespace bufscope::probe {
namespace {

using wire::AliasExperiment;
using wire::Allocator;
using wire::Observed;
using wire::ProbeResult;
using wire::Sharing;
using Advice = std::vector<std::string>;
using Choice = std::function<bool(const AliasExperiment&)>;

/// What all the chosen experiments found, if they agree.
Sharing sharingOf(const ProbeResult& result, const Choice& chosen) {
  std::optional<Sharing> found;
  for (const AliasExperiment& tried : result.aliasing) {
    if (!chosen(tried)) continue;
    if (found && found != tried.sharing) return Sharing::Unknown;
    found = tried.sharing;
  }
  return found.value_or(Sharing::Unknown);
}

bool isBuffer(const AliasExperiment& tried) {
  return tried.allocator == Allocator::Create && !tried.isImage;
}

Choice buffersWith(std::uint64_t flags) {
  return [flags](const AliasExperiment& tried) { return isBuffer(tried) && tried.flags == flags; };
}

/// The least that the address and the size must be multiples of, for all such arrays to alias.
std::optional<std::uint64_t> aliasingStep(const ProbeResult& result, const Choice& arrays) {
  std::set<std::uint64_t> steps;
  for (const AliasExperiment& tried : result.aliasing)
    if (arrays(tried) && tried.alignment != 0) steps.insert(tried.alignment);
  for (const std::uint64_t step : steps)
    if (sharingOf(result, [&](const AliasExperiment& tried) {
          return arrays(tried) && (tried.alignment | tried.bytes) % step == 0;
        }) == Sharing::Aliased)
      return step;
  return std::nullopt;
}

std::string arrayText(std::uint64_t step) {
  if (step == 1) return "an array of any address and size";
  const std::string number = std::to_string(step);
  return "an array from aligned_alloc(" + number +
         ", size), with the size rounded up to a multiple of " + number;
}

void adviseZeroCopy(const ProbeResult& result, Advice& advice) {
  if (sharingOf(result, buffersWith(wire::kAllocHostPointer)) == Sharing::Aliased)
    advice.emplace_back(
        "For zero-copy, create buffers with CL_MEM_ALLOC_HOST_PTR, and fill and read them through "
        "maps.");
  const auto lead = [&advice] { return std::string(advice.empty() ? "For zero-copy, " : "Or "); };
  if (const auto step = aliasingStep(result, buffersWith(wire::kUseHostPointer)))
    advice.push_back(lead() + "give CL_MEM_USE_HOST_PTR " + arrayText(*step) +
                     ", and use it only while it is mapped.");
  if (const auto step = aliasingStep(result, [](const AliasExperiment& tried) {
        return tried.allocator == Allocator::ArmImport;
      }))
    advice.push_back(lead() + "give clImportMemoryARM " + arrayText(*step) + ".");
}

void adviseOnCopies(const ProbeResult& result, Advice& advice) {
  if (sharingOf(result, isBuffer) == Sharing::Copied) {
    advice.emplace_back(
        "No kind of buffer is zero-copy. Keep data on the device between kernels, map only the "
        "range "
        "that you need, and map with CL_MAP_READ or CL_MAP_WRITE_INVALIDATE_REGION so that it is "
        "copied one way.");
    return;
  }
  if (sharingOf(result, buffersWith(wire::kUseHostPointer)) == Sharing::Copied)
    advice.emplace_back(
        "Avoid CL_MEM_USE_HOST_PTR: a map returns your own pointer, but the driver keeps a copy.");
  if (sharingOf(result, buffersWith(wire::kAllocHostPointer)) == Sharing::Copied)
    advice.emplace_back("CL_MEM_ALLOC_HOST_PTR is not zero-copy here: its maps are copies.");
  if (sharingOf(result, [](const AliasExperiment& tried) { return tried.isImage; }) ==
      Sharing::Copied)
    advice.emplace_back("Every map of an image is a copy, so share data with the host in buffers.");
}

/// Only where the difference is beyond what timing varies by.
void adviseCheaperCopy(const ProbeResult& result, Advice& advice) {
  const auto costOf = [&result](std::uint64_t flags) {
    return result.mapNanosecondsPerMiB({.flags = flags, .bytes = 8 << 20});
  };
  const auto pinned = costOf(wire::kAllocHostPointer);
  const auto plain = costOf(0);
  if (sharingOf(result, isBuffer) != Sharing::Copied || !pinned || !plain || *pinned * 2 > *plain)
    return;
  advice.push_back("Use CL_MEM_ALLOC_HOST_PTR for what you map: a MiB takes " +
                   microsecondsText(static_cast<std::uint64_t>(*pinned)) + " us, against " +
                   microsecondsText(static_cast<std::uint64_t>(*plain)) +
                   " us for a plain buffer.");
}

void adviseOnBehaviour(const ProbeResult& result, Advice& advice) {
  const wire::Behaviour& behaviour = result.behaviour;
  if (result.hasStaleCaches())
    advice.emplace_back(
        "The host's caches hide what kernels write, so never skip a map or an unmap, even on "
        "zero-copy memory.");
  if (result.hasStaleCaches() && std::ranges::any_of(result.aliasing, [](const auto& tried) {
        return tried.allocator == Allocator::FineSvm;
      }))
    advice.emplace_back(
        "Fine-grained SVM (CL_MEM_SVM_FINE_GRAIN_BUFFER) needs no maps, and so no cache "
        "maintenance.");
  if (behaviour.readsBlock == Observed::Yes || behaviour.writesBlock == Observed::Yes ||
      behaviour.mapsBlock == Observed::Yes)
    advice.emplace_back(
        "CL_FALSE does not always return at once. Do the host's own work before such a call, or "
        "make the call on another thread.");
  if (behaviour.eventsHoldBuffers == Observed::Yes)
    advice.emplace_back("Release every event: one that is kept also keeps its command's buffers.");
  if (behaviour.profilingSerialises == Observed::Yes)
    advice.emplace_back(
        "Leave CL_QUEUE_PROFILING_ENABLE off unless you measure: it makes each command wait for "
        "the one before.");
}

}  // namespace

std::vector<std::string> adviceFor(const ProbeResult& result) {
  Advice advice;
  adviseZeroCopy(result, advice);
  adviseOnCopies(result, advice);
  adviseCheaperCopy(result, advice);
  adviseOnBehaviour(result, advice);
  return advice;
}

}  // namespace bufscope::probe
