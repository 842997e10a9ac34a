#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class HostReadOutsideMap : public Rule {
 public:
  using Rule::Rule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::StaleLoad || !seen.caught ||
        sharesHostMemory(*seen.memory))
      return;
    if (last_.isContinuedBy(seen.fact.command, siteOf(*seen.caught))) return;
    report({.severity = Severity::Error,
            .at = *seen.caught,
            .buffers = {seen.memory.get()},
            .evidence = Evidence::Measured,
            .access = &seen},
           [&] { return explain(seen); });
  }

 private:
  static Explanation explain(const Observation& seen) {
    const Memory& memory = *seen.memory;
    const std::string writer = seen.command ? named(*seen.command) : "a command";
    Explanation text{
        .title = "The host reads a result without mapping the buffer",
        .message = fmt::format(
            "{} which {} has written on the device. Only a map or a read updates the host memory; "
            "waiting for the command does not.",
            accessText(seen, fmt::format("the memory of {}", named(memory))), writer),
        .fix = fmt::format("Map {} with CL_MAP_READ before this line, and unmap it after.",
                           named(memory)),
        .related = {
            {fmt::format("{} is created with CL_MEM_USE_HOST_PTR here", named(memory.root())),
             memory.root().created}}};
    if (memory.root().isAllocation())
      text = {.title = "The host reads coarse-grained SVM without mapping it",
              .message = fmt::format("{} which {} has written. Only a map makes the device's data "
                                     "visible to the host; waiting for the command does not.",
                                     accessText(seen, named(memory.root())), writer),
              .fix = "Read it between clEnqueueSVMMap with CL_MAP_READ and clEnqueueSVMUnmap.",
              .related = {{"allocated here", memory.root().created}}};
    if (seen.command)
      text.related.push_back({fmt::format("{} writes it here", writer), seen.command->call});
    return text;
  }

  LastAccess last_;
};

}  // namespace

RuleKind host_read_outside_map() {
  return {
      .id = "host-read-outside-map",
      .severity = Severity::Error,
      .summary =
          "The host reads a result from CL_MEM_USE_HOST_PTR memory or coarse-grained SVM without "
          "mapping it.",
      .explanation =
          "The host memory is up to date only where a map has completed, or the buffer has been "
          "read into it. This needs --check access, which catches the load and compares what it "
          "got with the device's bytes.",
      .lookAlikes =
          "Bytes that no command has changed. Using the host pointer itself while the buffer is "
          "mapped. A load after the unmap, as long as no command has written the buffer since.",
      .fix = "Map the buffer for reading around the loads.",
      .pyOpenClFix = "Call cl.enqueue_copy(queue, array, buffer) before reading.",
      .drivers =
          "It works where kernels write the host memory directly and caches are coherent (PoCL, "
          "and Intel GPUs if it is aligned). NVIDIA, Mali and Rusticl on a Raspberry Pi keep a "
          "copy, and the host memory stays stale.",
      .spec = "Creating Buffer Objects",
      .make = makeRule<HostReadOutsideMap>};
}

}  // namespace bufscope::rules
