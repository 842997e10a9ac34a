#include "model/rules/shadowed.h"
#include "model/sharing/verdict.h"

namespace bufscope::rules {
namespace {

class ShadowCopy : public ShadowedRule {
 public:
  using ShadowedRule::ShadowedRule;

 private:
  bool judges(std::uint64_t alignment) const override { return alignment == 0; }

  Explanation explain(const Memory& root, std::uint64_t /*alignment*/,
                      const ZeroCopy& copies) const override {
    const char* flag =
        root.hasFlag(CL_MEM_USE_HOST_PTR) ? "CL_MEM_USE_HOST_PTR" : "CL_MEM_ALLOC_HOST_PTR";
    if (isEmulated())
      return {
          .title = "Some drivers would copy this buffer",
          .message = fmt::format("{} asks for zero-copy with {}. The emulation copied {}, as a "
                                 "driver that keeps its own copy would.",
                                 capitalised(named(root)), flag, bytesText(copies.copiedBytes)),
          .fix = "Run 'bufscope probe' on the board, to learn which flags are zero-copy there."};
    const std::string better = aliasedAllocation(*root.device, traitsOf(root), false);
    return {.title = "The driver copies a buffer that asks for zero-copy",
            .message = fmt::format("{} has {}, but {} keeps a copy of its own. It copied {}{}. {}",
                                   capitalised(named(root)), flag, root.device->info.name,
                                   copiesText(copies),
                                   better.empty() ? "" : ", all of which zero-copy would save",
                                   root.info.zeroCopy.reason),
            .fix = !better.empty()
                       ? fmt::format("Create it with {}, which is zero-copy on this device, and "
                                     "access it through maps.",
                                     better)
                       : "No flags are known to be zero-copy on this device. Copy less: map only "
                         "the bytes that the host needs, for reading only or to invalidate."};
  }
};

}  // namespace

RuleKind shadow_copy() {
  return {
      .id = "shadow-copy",
      .severity = Severity::Note,
      .summary = "A buffer that asks for zero-copy is copied by the driver.",
      .explanation =
          "CL_MEM_USE_HOST_PTR and CL_MEM_ALLOC_HOST_PTR are only requests. A driver may keep its "
          "own "
          "copy, fill it at each unmap and read it back at each map, while it reports unified "
          "memory "
          "and returns the program's own pointer. The probe measures what it does.",
      .lookAlikes = "Less than 1 MiB copied for all the buffers of a call site.",
      .fix = "Allocate as 'bufscope probe' advises for the device.",
      .drivers =
          "Mali copies CL_MEM_USE_HOST_PTR, and CL_MEM_ALLOC_HOST_PTR is zero-copy. Rusticl from "
          "24.2 on a CPU does the opposite, and on a Raspberry Pi copies both, as NVIDIA does.",
      .spec = "Creating Buffer Objects",
      .make = makeRule<ShadowCopy>};
}

}  // namespace bufscope::rules
