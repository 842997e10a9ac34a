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
      faults.push_back(fmt::format("its host pointer is {} past a multiple of {}",
                                   counted(excess, "byte"), alignment));
    if (!root.image && root.info.bytes % alignment != 0)
      faults.push_back(fmt::format("its size, {}, is not a multiple of {}",
                                   counted(root.info.bytes, "byte"), alignment));
    return {.title = "A buffer is copied because its host memory is not aligned",
            .message = fmt::format("{} is copied by {} because {}. Aligning it would save {}.",
                                   capitalised(named(root)), root.device->info.name,
                                   listText(faults), copiesText(copies)),
            .fix = fmt::format("Allocate the host memory with aligned_alloc({0}, size), and round "
                               "the buffer's size up to a multiple of {0}.",
                               alignment)};
  }
};

}  // namespace

RuleKind misaligned_host_pointer() {
  return {
      .id = "misaligned-host-pointer",
      .severity = Severity::Note,
      .summary = "A CL_MEM_USE_HOST_PTR buffer is copied only because of its alignment or size.",
      .explanation =
          "Some drivers use host memory directly only if its address and size are aligned, and "
          "otherwise silently keep a copy. malloc and std::vector give 16 bytes.",
      .lookAlikes =
          "A device on which alignment makes no difference. Less than 1 MiB copied for all the "
          "buffers of a call site.",
      .fix = "Align the host pointer and the size to a page, which suits every driver.",
      .drivers = "Intel's integrated GPUs need multiples of 64 bytes. PoCL takes any pointer.",
      .spec = "Creating Buffer Objects",
      .make = makeRule<MisalignedHostPointer>};
}

}  // namespace bufscope::rules
