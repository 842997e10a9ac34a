#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/rules/evidence.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/observation.h"

namespace bufscope::rules {
namespace {

class AccessOutsideMap : public Rule {
 public:
  using Rule::Rule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::OutsideMappedRegion) return;
    const Moment& at = seen.caught ? *seen.caught : *seen.during;
    if (last_.isContinuedBy(seen.fact.command, siteOf(at))) return;
    report({.severity = Severity::Error,
            .at = at,
            .buffers = {seen.memory.get()},
            .evidence = Evidence::Measured,
            .access = &seen},
           [&] { return explain(seen); });
  }

 private:
  static Explanation explain(const Observation& seen) {
    const wire::Fact& fact = seen.fact;
    const char* verb = seen.stores() ? "writes" : "reads";
    const std::string where = fact.has(wire::kBeforeStart)
                                  ? counted(fact.offset, "byte") + " before the start"
                              : fact.offset == 0 ? "just past the end"
                                                 : counted(fact.offset, "byte") + " past the end";
    Explanation text{
        .title = fmt::format("The host {} outside a mapped region", verb),
        .message = fmt::format(
            "The host {} {} of the {} that are mapped of {}{}. That is undefined behaviour.", verb,
            where, counted(fact.bytes, "byte"), named(*seen.memory),
            seen.caught ? "" : ", before this unmap"),
        .fix =
            "Stay inside the mapped region, or map a larger one. The pointer already includes the "
            "map's offset, and its size is in bytes."};
    if (seen.command) text.related.push_back({"the region is mapped here", seen.command->call});
    return text;
  }

  LastAccess last_;
};

}  // namespace

RuleKind access_outside_map() {
  return {
      .id = "access-outside-map",
      .severity = Severity::Error,
      .summary = "The host reads or writes beyond a mapped region.",
      .explanation =
          "A map gives access to the requested region only. Under emulation a write beside the "
          "region is found at the unmap. --check access names the load or store, unless it lies in "
          "the region's own first or last page. For the host memory of a CL_MEM_USE_HOST_PTR "
          "buffer, and for SVM, see host-write-outside-map and host-read-outside-map.",
      .lookAlikes =
          "The padding after an image's rows, by the pitches that the map returned. Another "
          "part of the buffer, through a map of its own.",
      .fix = "Stay inside the mapped region, or map a larger one.",
      .drivers =
          "It works where maps are zero-copy (PoCL). NVIDIA copies only the region, and Mali "
          "cleans and invalidates its caches only there.",
      .spec = "Accessing Mapped Regions of a Memory Object",
      .make = makeRule<AccessOutsideMap>};
}

}  // namespace bufscope::rules
