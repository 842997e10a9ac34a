#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class WriteThroughReadMap : public Rule {
 public:
  using Rule::Rule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::ReadMappingWritten || sharesHostMemory(*seen.memory))
      return;
    if (last_.isContinuedBy(number(seen.command->call.call))) return;
    report({.severity = Severity::Error,
            .at = seen.command->call,
            .buffers = {seen.memory.get()},
            .evidence = Evidence::Measured,
            .access = &seen},
           [&] {
             return withCamera(explain(seen), seen,
                               "A camera fills a region that is mapped for reading");
           });
  }

 private:
  static Explanation explain(const Observation& seen) {
    const Memory& memory = *seen.memory;
    Explanation text{
        .title = "The host writes to a region that is mapped for reading",
        .message = fmt::format("{} while it is mapped with CL_MAP_READ only. A driver that maps a "
                               "copy does not copy it back, and the write is lost.",
                               accessText(seen, named(memory))),
        .fix = "Map it with CL_MAP_READ | CL_MAP_WRITE, or work on a copy of your own.",
        .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
    if (seen.caught)
      text.related.push_back({"it is written here", *seen.caught});
    else if (seen.during)
      text.related.push_back({"it has changed before this call", *seen.during});
    return text;
  }

  LastAccess last_;
};

}  // namespace

RuleKind write_through_read_map() {
  return {
      .id = "write-through-read-map",
      .severity = Severity::Error,
      .summary = "A region changes while it is mapped for reading only.",
      .explanation =
          "CL_MAP_READ tells the driver that nothing has to go back to the device. Whether a write "
          "reaches the buffer all the same depends on the driver.",
      .lookAlikes =
          "A second map for writing that covers the address. Pinned memory that a transfer reads "
          "into.",
      .fix = "Add CL_MAP_WRITE to the map's flags.",
      .drivers =
          "The write gets through where maps are zero-copy (PoCL, Intel GPUs). NVIDIA and Rusticl "
          "from 24.2 drop it, and Mali does not clean it from the cache.",
      .spec = "Mapping Buffer Objects",
      .make = makeRule<WriteThroughReadMap>};
}

}  // namespace bufscope::rules
