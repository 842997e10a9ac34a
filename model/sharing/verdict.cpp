#include "model/sharing/verdict.h"

#include <fmt/format.h>

#include "model/sharing/driver_table.h"

namespace bufscope {
namespace {

constexpr std::uint64_t kPage = 4096;

wire::MemoryTraits alignedArray(wire::MemoryTraits traits, std::uint64_t alignment) {
  const auto exactly = [alignment](std::uint64_t value) {
    return (value + alignment - 1) / alignment * alignment | (alignment < kPage ? alignment : 0);
  };
  traits.flags = wire::kUseHostPointer;
  traits.hostAddress = exactly(kPage);
  if (!traits.isImage) traits.bytes = exactly(traits.bytes);
  return traits;
}

std::string kindText(const wire::MemoryTraits& traits) {
  if (traits.allocator == wire::Allocator::CoarseSvm) return "coarse-grained SVM";
  if (traits.allocator == wire::Allocator::FineSvm) return "fine-grained SVM";
  const char* noun = traits.isImage ? "images" : "buffers";
  if ((traits.flags & wire::kUseHostPointer) != 0)
    return fmt::format("USE_HOST_PTR {} of this size and alignment", noun);
  if ((traits.flags & wire::kAllocHostPointer) != 0) return fmt::format("ALLOC_HOST_PTR {}", noun);
  return fmt::format("{} with these flags", noun);
}

std::string whyUnmeasured(const Device& device) {
  if (!device.probe) return "The device was not probed.";
  switch (device.probe->ending) {
    case wire::ProbeEnding::Crashed:
      return "The driver crashed in the probe.";
    case wire::ProbeEnding::TimedOut:
      return "The probe ran out of time.";
    case wire::ProbeEnding::Skipped:
      return "The probe was interrupted.";
    case wire::ProbeEnding::Unusable:
      return "The probe could not use the device.";
    default:
      return "The probe gave no clear answer for memory like this.";
  }
}

std::string measuredReason(const Device& device, const wire::MemoryTraits& traits,
                           Verdict verdict) {
  if (verdict == Verdict::Yes)
    return fmt::format(
        "In the probe's {}, a kernel's write appeared with no map and the host's reached "
        "a kernel with no unmap.{}",
        kindText(traits),
        device.probe->hasStaleCaches() ? " The host's caches still need maintenance." : "");
  return fmt::format(
      "In the probe's {}, a kernel's write reached the host only through a map{}.",
      kindText(traits),
      device.info.reportsUnifiedMemory ? ", though the device reports unified memory" : "");
}

/// By what its kind promises, where the probe has not measured it.
ZeroCopy verdictOnGrain(const BufferInfo& info) {
  if (info.grain == Grain::Fallback) return {Verdict::Unknown, {}, "It is ordinary host memory."};
  if (info.grain == Grain::Device)
    return {Verdict::Unknown, {}, "The host cannot reach device USM."};
  if (info.grain == Grain::Host)
    return {Verdict::Yes, Evidence::Inferred,
            "Host USM stays in the host's memory, for all devices."};
  return {Verdict::Unknown,
          {},
          "Its pages may move between the host and a device, which no call shows."};
}

ZeroCopy verdictOnImport(const Memory& root) {
  if (root.created.api == wire::Api::clImportMemoryARM)
    return {Verdict::Yes, Evidence::Inferred,
            "cl_arm_import_memory promises that an import is never copied."};
  if (!root.needsAcquire)
    return {Verdict::Unknown,
            {},
            "Its host pointer is a vendor's descriptor, which the probe does not try."};
  return {Verdict::Unknown, {}, "A driver may copy another API's memory when it is acquired."};
}

}  // namespace

wire::MemoryTraits traitsOf(const Memory& root) {
  const wire::Allocator allocator = !root.isAllocation()               ? wire::Allocator::Create
                                    : root.info.grain == Grain::Coarse ? wire::Allocator::CoarseSvm
                                                                       : wire::Allocator::FineSvm;
  return {root.info.flags, root.image.has_value(), root.info.bytes, root.hostAddress, allocator};
}

ZeroCopy sharingOn(const Device& device, const wire::MemoryTraits& traits) {
  const wire::Sharing measured =
      device.probe ? device.probe->sharingOf(traits) : wire::Sharing::Unknown;
  if (measured != wire::Sharing::Unknown)
    return {measured == wire::Sharing::Aliased ? Verdict::Yes : Verdict::No, Evidence::Measured};
  if (traits.allocator != wire::Allocator::Create) return {};
  const KnownDriver* driver = findDriver(device.info);
  const Verdict listed = driver != nullptr ? driver->verdictOn(traits) : Verdict::Unknown;
  return listed != Verdict::Unknown ? ZeroCopy{listed, Evidence::Inferred} : ZeroCopy();
}

ZeroCopy verdictOn(const Memory& memory, const Device* device, bool emulated) {
  const Memory& root = memory.root();
  const auto unknown = [](const char* reason) { return ZeroCopy{Verdict::Unknown, {}, reason}; };
  if (root.info.kind == BufferKind::Import) return verdictOnImport(root);
  if (root.info.kind == BufferKind::Pipe) return unknown("The host cannot reach a pipe.");
  if (root.isAllocation() && root.info.kind != BufferKind::Svm) return verdictOnGrain(root.info);
  if (root.isAllocation() && emulated)
    return unknown("The emulation leaves SVM to the real driver.");
  if (root.adopted) return unknown("Its creation was not seen.");
  if (root.exposed && !root.opaquelyTaken)
    return unknown("It was made with properties that the probe does not try.");
  if (emulated && root.hostAddress != 0 && root.info.zeroCopy.copiedBytes == 0)
    return unknown("The emulation left its host memory to the real driver.");
  if (emulated)
    return {Verdict::No, Evidence::Measured,
            "The emulation copies it, whatever the real driver does."};
  if (root.onSeveralDevices) return unknown("It is used on several devices.");
  if (device == nullptr) return unknown("No command has used it, so its device is not known.");
  if (memory.image && !root.image) return unknown("The probe does not try images over buffers.");

  const wire::MemoryTraits traits = traitsOf(root);
  ZeroCopy answer = sharingOn(*device, traits);
  if (answer.evidence == Evidence::Measured) {
    answer.reason = measuredReason(*device, traits, answer.verdict);
    return answer;
  }
  answer.reason = whyUnmeasured(*device);
  if (const KnownDriver* driver = answer.evidence ? findDriver(device->info) : nullptr)
    answer.reason +=
        fmt::format(" According to {}, {} {} {}.", driver->source, driver->name,
                    answer.verdict == Verdict::Yes ? "aliases" : "copies", kindText(traits));
  return answer;
}

bool isVerdictFinal(const Device* device, bool emulated, bool streamIsOver) {
  return emulated || streamIsOver || (device != nullptr && device->probe);
}

std::string aliasedAllocation(const Device& device, const wire::MemoryTraits& traits,
                              bool measuredOnly) {
  const auto aliases = [&](const wire::MemoryTraits& tried) {
    const ZeroCopy answer = sharingOn(device, tried);
    return answer.verdict == Verdict::Yes &&
           (!measuredOnly || answer.evidence == Evidence::Measured);
  };
  if (aliases({wire::kAllocHostPointer, traits.isImage, traits.bytes}))
    return "CL_MEM_ALLOC_HOST_PTR";
  if (aliases(alignedArray(traits, kPage)))
    return "CL_MEM_USE_HOST_PTR with host memory whose address and size are multiples of a page";
  return aliases({0, traits.isImage, traits.bytes}) ? "no host-pointer flag" : "";
}

std::uint64_t alignmentThatAliases(const Device& device, const wire::MemoryTraits& traits) {
  if ((traits.flags & wire::kUseHostPointer) == 0) return 0;
  for (const std::uint64_t alignment : {std::uint64_t{16}, std::uint64_t{64}, kPage}) {
    const std::uint64_t given = traits.hostAddress | (traits.isImage ? 0 : traits.bytes);
    if (given % alignment != 0 &&
        sharingOn(device, alignedArray(traits, alignment)).verdict == Verdict::Yes)
      return alignment;
  }
  return 0;
}

}  // namespace bufscope
