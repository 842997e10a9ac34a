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
        .title = "The host reads a result from the array outside a map",
        .message =
            fmt::format("{} which {} has written on the device. No map or read has brought the "
                        "array up to date "
                        "since, and waiting does not.",
                        accessText(seen, fmt::format("the array under {}", named(memory))), writer),
        .fix = fmt::format("Map {} with CL_MAP_READ before this line, and unmap it after.",
                           named(memory)),
        .related = {{fmt::format("{} is created over the array here", named(memory.root())),
                     memory.root().created}}};
    if (memory.root().isAllocation())
      text = {
          .title = "The host reads coarse-grained SVM outside a map",
          .message = fmt::format("{} which {} has written. Only a map brings the device's bytes to "
                                 "the host, and waiting does not.",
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
          "The host reads bytes of a CL_MEM_USE_HOST_PTR array or coarse-grained SVM that the "
          "device has written.",
      .explanation =
          "The array is up to date only where a map has completed, or the buffer has been read "
          "into "
          "it. This needs --check access, which catches the load and compares what it got with the "
          "device's bytes.",
      .lookAlikes =
          "Bytes that no command has changed. The array's own pointer inside a map. A load after "
          "the "
          "unmap, as long as no command has written the buffer since.",
      .fix = "Map the buffer for reading around the loads.",
      .drivers =
          "It works where kernels write the array itself and caches are coherent (PoCL, and Intel "
          "GPUs if it is aligned). NVIDIA, Mali and Rusticl on a Raspberry Pi keep a copy, and the "
          "array stays old.",
      .spec = "Creating Buffer Objects",
      .make = makeRule<HostReadOutsideMap>};
}

}  // namespace bufscope::rules
