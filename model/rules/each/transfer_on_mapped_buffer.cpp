#include "model/rules/mapped_use.h"

namespace bufscope::rules {
namespace {

class TransferOnMappedBuffer : public MappedUseRule {
 public:
  using MappedUseRule::MappedUseRule;

  bool judges(const Command& command, const Use& use) const override {
    return !command.isKernels(use) &&
           (use.access != Access::None || command.action() == wire::Action::Migrate);
  }
};

}  // namespace

RuleKind transfer_on_mapped_buffer() {
  return {
      .id = "transfer-on-mapped-buffer",
      .severity = Severity::Error,
      .summary = "A read, write, copy, fill or migration may run while its object is mapped.",
      .explanation =
          "No transfer may use an object that is mapped for writing, or write one that is mapped "
          "for reading. One mapped byte makes the whole object mapped, with its parent and its "
          "sub-buffers. It is a warning where the mapped bytes lie outside the sub-buffer used.",
      .lookAlikes =
          "Passing the mapped pointer of a staging buffer to a read or write of another buffer. "
          "Copying from an object that is mapped for reading.",
      .fix = "Unmap first, or transfer from the mapped pointer instead of the mapped object.",
      .pyOpenClFix = kPyOpenClUnmap,
      .drivers =
          "Drivers whose maps are zero-copy, such as PoCL, hide it. Those that map a copy (NVIDIA, "
          "Rusticl from 24.2) transfer old data, or overwrite the new at the unmap.",
      .spec = "Accessing Mapped Regions of a Memory Object",
      .precedence = Precedence::First,
      .make = makeRule<TransferOnMappedBuffer>};
}

}  // namespace bufscope::rules
