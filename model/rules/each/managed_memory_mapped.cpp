#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/allocation_events.h"

namespace bufscope::rules {
namespace {

class ManagedMemoryMapped : public Rule {
 public:
  using Rule::Rule;

  void onOffload(const Offload& offload) override {
    if (offload.call.end != kOpenEnd || !offload.device) return;
    for (const Offload::Piece& piece : offload.pieces) {
      const Memory& memory = *piece.memory;
      // Ordinary memory does need the clause, and so does a device that has no access.
      if (piece.mappedBytes == 0 || memory.info.grain == Grain::Fallback || piece.isOutOfReach)
        continue;
      report({Severity::Warning, offload.call, {&memory}}, [&] {
        return Explanation{
            .title = "A map clause copies managed memory",
            .message = fmt::format("This construct maps {} of {}, which devices can access "
                                   "directly. Device {} gets a copy of its own, and works on that.",
                                   bytesText(piece.mappedBytes), named(memory), *offload.device),
            .fix =
                "Name the pointer in is_device_ptr, or the array in has_device_addr, in place of "
                "the map clause.",
            .related = {{"allocated here", memory.created}}};
      });
    }
  }
};

}  // namespace

RuleKind managed_memory_mapped() {
  return {
      .id = "managed-memory-mapped",
      .severity = Severity::Warning,
      .summary = "A map clause copies OpenMP managed memory, which needs none.",
      .explanation =
          "libgomp does not know a managed block from any other, so a map clause with to or from "
          "allocates on the device and copies. That costs what managed memory was to save, and "
          "pointers stored in the block still lead to the original.",
      .lookAlikes =
          "is_device_ptr and has_device_addr. A region that runs on the host. A block that fell "
          "back to ordinary memory, or that the device cannot reach.",
      .fix = "Use is_device_ptr or has_device_addr.",
      .drivers = "The results are mostly right, so only the time shows it.",
      .spec = "OpenMP: map Clause",
      .make = makeRule<ManagedMemoryMapped>};
}

}  // namespace bufscope::rules
