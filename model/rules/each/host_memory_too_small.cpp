#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/observation.h"

namespace bufscope::rules {
namespace {

using wire::HostMemoryKind;

class HostMemoryTooSmall : public Rule {
 public:
  using Rule::Rule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::PastHostMemory) return;
    Occurrence occurrence{Severity::Error, *seen.during};
    if (seen.command)
      for (const Use& use : seen.command->uses) occurrence.buffers.push_back(use.memory.get());
    report(occurrence, [&] { return explain(seen); });
  }

 private:
  static std::string extentText(const wire::Fact& fact) {
    const std::string size = counted(fact.bytes, "byte");
    const std::string where =
        fact.offset == 0 ? "the start of" : counted(fact.offset, "byte") + " into";
    switch (static_cast<HostMemoryKind>(fact.other)) {
      case HostMemoryKind::Heap:
        return fmt::format("{} a heap block of {}", where, size);
      case HostMemoryKind::Static:
        return fmt::format("{} a static variable of {}", where, size);
      case HostMemoryKind::MappedRegion:
        return fmt::format("{} a mapped region of {}", where, size);
      case HostMemoryKind::Shared:
        return fmt::format("{} an SVM or USM allocation of {}", where, size);
      case HostMemoryKind::Stack:
        return fmt::format("a local variable, {} before the end of its function's stack frame",
                           size);
      default:
        return fmt::format("{} before an address at which no memory is mapped", size);
    }
  }

  static Explanation explain(const Observation& seen) {
    const wire::Fact& fact = seen.fact;
    const bool creates = wire::creates(wire::infoOf(seen.during->api).action);
    const auto kind = static_cast<HostMemoryKind>(fact.other);
    const bool isExact = kind != HostMemoryKind::Stack && kind != HostMemoryKind::Pages;
    return {.title = creates ? "A buffer is larger than its host memory"
                             : "A transfer runs past the end of its host memory",
            .message = fmt::format(
                "{} uses {} of host memory, but its pointer is {}{}. It overruns the end by {}{}.",
                seen.during->function(), counted(fact.size, "byte"),
                isExact && fact.offset == 0     ? "at "
                : kind == HostMemoryKind::Stack ? "to "
                                                : "",
                extentText(fact), isExact ? "" : "at least ",
                counted(fact.offset + fact.size - fact.bytes, "byte")),
            .fix =
                "Pass the size of the host array, or allocate the array with the size that is "
                "passed. Check the element size, padding and row pitch."};
  }
};

}  // namespace

RuleKind host_memory_too_small() {
  return {
      .id = "host-memory-too-small",
      .severity = Severity::Error,
      .summary = "A transfer, or a buffer's host memory, runs past the end of its allocation.",
      .explanation =
          "The driver reads or writes as many bytes as it is told, whatever the pointer points to. "
          "They are compared with the heap block, static variable, mapped region, SVM or USM "
          "allocation that holds the first of them, before the driver gets the call. A local array "
          "is only compared with its function's whole stack frame, and other memory with the pages "
          "that are mapped.",
      .lookAlikes =
          "A part of an array. A picture without the padding after its last row. All that "
          "malloc_usable_size has promised. A call that the driver refuses.",
      .fix = "Take the size from the host array, and not from a padded buffer.",
      .drivers =
          "All drivers are affected. A short overrun usually lands in other heap memory, so it "
          "seems to work until the heap's layout changes, as it does with another driver or under "
          "any tool.",
      .spec = "Reading, Writing and Copying Buffer Objects; Creating Buffer Objects",
      .precedence = Precedence::First,
      .make = makeRule<HostMemoryTooSmall>};
}

}  // namespace bufscope::rules
