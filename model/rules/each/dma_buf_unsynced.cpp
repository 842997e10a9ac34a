#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class DmaBufUnsynced : public Rule {
 public:
  using Rule::Rule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::UnsyncedBytesUsed) return;
    // The driver may yet refuse the command.
    postpone(seen.command->call, [this, seen](const EvidenceWait& waited) {
      const Command& command = *seen.command;
      if (command.returned == kOpenEnd && !waited.over) return false;
      if (!command.refused && !findings().isBlamedOn(command.call.call, *seen.memory))
        report({Severity::Warning, command.call, {seen.memory.get()}, Evidence::Measured},
               [&] { return explain(seen); });
      return true;
    });
  }

 private:
  static Explanation explain(const Observation& seen) {
    const Memory& root = seen.memory->root();
    return {.title = "The CPU writes a dma-buf without DMA_BUF_IOCTL_SYNC",
            .message =
                fmt::format("{} with no DMA_BUF_IOCTL_SYNC for writing around or after the change, "
                            "and {} then uses it. With this import the program must synchronize "
                            "the caches, so the data may still be only in the CPU's cache.",
                            accessText(seen, fmt::format("the dma-buf of {}", named(*seen.memory))),
                            named(*seen.command)),
            .fix =
                "Put DMA_BUF_IOCTL_SYNC with DMA_BUF_SYNC_START | DMA_BUF_SYNC_WRITE before the "
                "writes, and with DMA_BUF_SYNC_END | DMA_BUF_SYNC_WRITE after them. Or import with "
                "CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM set to CL_TRUE.",
            .related = {{fmt::format("{} is imported here", named(root)), root.created}}};
  }
};

}  // namespace

RuleKind dma_buf_unsynced() {
  return {
      .id = "dma-buf-unsynced",
      .severity = Severity::Warning,
      .summary =
          "The CPU changes an imported dma-buf without DMA_BUF_IOCTL_SYNC around the change.",
      .explanation =
          "By default clImportMemoryARM leaves the CPU's caches to the program. Checksums of the "
          "program's own mapping find the change at the next command. They cannot tell who wrote, "
          "so only a dma-buf that this process allocated is watched, and only while no command or "
          "camera may write it.",
      .lookAlikes =
          "Writes between those two, or followed by DMA_BUF_SYNC_END for writing. An import that "
          "asks the driver for consistency, or that is mapped through OpenCL. What a kernel or a "
          "camera writes.",
      .fix = "Put the writes between DMA_BUF_SYNC_START and DMA_BUF_SYNC_END, both for writing.",
      .drivers =
          "It works where the memory is uncached or coherent, and on Mali drivers from before "
          "2020, "
          "which always maintained the caches. Elsewhere the kernel gets some old cache lines.",
      .spec = "cl_arm_import_memory, an extension",
      .make = makeRule<DmaBufUnsynced>};
}

}  // namespace bufscope::rules
