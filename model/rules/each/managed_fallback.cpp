#include "model/rules/phrases.h"
#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class ManagedFallback : public Rule {
 public:
  using Rule::Rule;

  void onCreate(Object& object) override {
    const Memory* memory = asAllocation(object);
    if (memory == nullptr || memory->info.grain != Grain::Fallback) return;
    report({Severity::Warning, memory->created, {memory}}, [memory] {
      return Explanation{
          .title = "A managed allocation fell back to ordinary memory",
          .message = fmt::format(
              "{} asks for {} of managed memory, and libgomp gives ordinary memory: {}. A device "
              "that is given this pointer may fault.",
              memory->created.function(), bytesText(memory->info.bytes),
              memory->defaultDevice ? fmt::format("the default device, {}, has no managed memory",
                                                  *memory->defaultDevice)
                                    : "the default device is the host"),
          .fix =
              "Make a GPU with managed memory the default device before this line. To get null "
              "instead, allocate through omp_init_allocator with omp_atk_fallback set to "
              "omp_atv_null_fb."};
    });
  }
};

}  // namespace

RuleKind managed_fallback() {
  return {
      .id = "managed-fallback",
      .severity = Severity::Warning,
      .summary = "An OpenMP managed allocation fell back to ordinary memory.",
      .explanation =
          "If the default device is the host, or has no managed memory, libgomp answers "
          "ompx_gnu_managed_mem_alloc and allocators of ompx_gnu_managed_mem_space with memory "
          "from "
          "malloc, and says nothing.",
      .lookAlikes = "An allocator that gives null instead. Any other allocator.",
      .fix = "Choose the default device first, or turn the fallback off.",
      .drivers =
          "It works while target regions run on the host, or on a GPU that can reach all of the "
          "host's memory. Any other GPU faults.",
      .spec = "OpenMP: Memory Allocators",
      .make = makeRule<ManagedFallback>};
}

}  // namespace bufscope::rules
