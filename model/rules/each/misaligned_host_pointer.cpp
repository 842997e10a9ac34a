#include "model/rules/shadowed.h"

namespace bufscope::rules {
namespace {

class MisalignedHostPointer : public ShadowedRule {
 public:
  using ShadowedRule::ShadowedRule;

 private:
  bool judges(std::uint64_t alignment) const override { return alignment != 0; }

  Explanation explain(const Memory& root, std::uint64_t alignment,
                      const ZeroCopy& copies) const override {
    std::vector<std::string> faults;
    if (const std::uint64_t excess = root.hostAddress % alignment)
      faults.push_back(fmt::format("its array begins {} past a multiple of {}",
                                   counted(excess, "byte"), alignment));
    if (!root.image && root.info.bytes % alignment != 0)
      faults.push_back(fmt::format("its size, {}, is no multiple of {}",
                                   counted(root.info.bytes, "byte"), alignment));
    return {.title = "Alignment costs a buffer its zero-copy",
            .message = fmt::format("{} is copied by {} because {}. Aligning it would save {}.",
                                   capitalised(named(root)), root.device->info.name,
                                   listText(faults), copiesText(copies)),
            .fix = fmt::format(
                "Allocate the array with aligned_alloc({0}, size), and round the buffer's "
                "size up to a multiple of {0}.",
                alignment)};
  }
};

}  // namespace

RuleKind misaligned_host_pointer() {
  return {
      .id = "misaligned-host-pointer",
      .severity = Severity::Note,
      .summary = "Alignment or size alone costs a CL_MEM_USE_HOST_PTR buffer its zero-copy.",
      .explanation =
          "Some drivers work on the program's array only if its address and size are round enough, "
          "and otherwise keep a copy without a word. malloc and std::vector give 16 bytes.",
      .lookAlikes =
          "A device that aliases any array, or none. Less than 1 MiB copied for all the buffers of "
          "a "
          "call site.",
      .fix = "Align the array and its size to a page, which suits every driver.",
      .drivers = "Intel's integrated GPUs need multiples of 64 bytes. PoCL takes any array.",
      .spec = "Creating Buffer Objects",
      .make = makeRule<MisalignedHostPointer>};
}

}  // namespace bufscope::rules
