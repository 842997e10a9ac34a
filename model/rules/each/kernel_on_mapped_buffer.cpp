#include "model/rules/mapped_use.h"

namespace bufscope::rules {
namespace {

class KernelOnMappedBuffer : public MappedUseRule {
 public:
  using MappedUseRule::MappedUseRule;

  bool judges(const Command& command, const Use& use) const override {
    return command.isKernels(use);
  }
};

}  // namespace

RuleKind kernel_on_mapped_buffer() {
  return {
      .id = "kernel-on-mapped-buffer",
      .severity = Severity::Error,
      .summary = "A kernel may run while its argument is mapped.",
      .explanation =
          "From a map until its unmap, the memory belongs to the host. No kernel may use an object "
          "that is mapped for writing, or write one that is mapped for reading. That covers its "
          "parent and its sub-buffers, and what counts is when the kernel can start, not when it "
          "was enqueued. It is a warning where the kernel's write depends on data, or where the "
          "mapped bytes lie outside the sub-buffer that it uses. It is a note if the map is for "
          "reading and the kernel's code is unknown.",
      .lookAlikes =
          "An unmap and then a launch on one in-order queue, with no wait between. Setting a "
          "mapped buffer as an argument. Reading an object that is mapped for reading. A launch "
          "that a user event holds back until the unmap is done. A sibling sub-buffer. An argument "
          "that the kernel does not touch.",
      .fix =
          "Unmap before the launch. On another queue, make the launch wait for the unmap's event.",
      .pyOpenClFix = kPyOpenClUnmap,
      .drivers =
          "Drivers whose maps are zero-copy, such as PoCL, hide it. Those that copy at the unmap "
          "(NVIDIA, Rusticl from 24.2) or clean caches there (Mali) give the kernel old data.",
      .spec = "Accessing Mapped Regions of a Memory Object",
      .precedence = Precedence::First,
      .make = makeRule<KernelOnMappedBuffer>};
}

}  // namespace bufscope::rules
