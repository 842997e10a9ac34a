#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/allocation_events.h"

namespace bufscope::rules {
namespace {

class WrongOwner : public Rule {
 public:
  using Rule::Rule;

  void onWrongOwnerUse(const WrongOwnerUse& misuse) override {
    report({Severity::Error, misuse.call, {&misuse.memory}}, [&] {
      Explanation text = misuse.context != nullptr ? ofContext(misuse) : ofDevice(misuse);
      text.related.push_back({"allocated here", misuse.memory.created});
      return text;
    });
  }

 private:
  static Explanation ofContext(const WrongOwnerUse& misuse) {
    const Memory& memory = misuse.memory;
    return {.title = fmt::format("Shared memory is {} through another context",
                                 misuse.frees ? "freed" : "used"),
            .message =
                fmt::format("{} {} {} through a context other than the one that allocated "
                            "it. The result is undefined.",
                            misuse.call.function(), misuse.frees ? "frees" : "uses", named(memory)),
            .fix = misuse.call.command ? "Use a queue of the context that allocated it."
                                       : "Pass the context that allocated it.",
            .related = {{"its own context is created here", memory.owner->created},
                        {"the other context is created here", misuse.context->created}}};
  }

  static std::string deviceText(std::optional<std::uint64_t> device) {
    return device ? fmt::format("device {}", *device) : "the host";
  }

  static Explanation ofDevice(const WrongOwnerUse& misuse) {
    const Memory& memory = misuse.memory;
    if (misuse.frees)
      return {.title = "Managed memory is freed under another default device",
              .message = fmt::format("{} was allocated while {} was the default, and {} frees it "
                                     "on {}, which is the default now. The result is undefined.",
                                     capitalised(named(memory)), deviceText(memory.defaultDevice),
                                     misuse.call.function(), deviceText(misuse.device)),
              .fix = fmt::format("Call omp_set_default_device({}) before this line.",
                                 memory.defaultDevice.value_or(0))};
    return {.title = "A target region uses managed memory that its device cannot reach",
            .message = fmt::format(
                "The region runs on {}, but {} lies in pages that HSA has opened to {}. libgomp "
                "opens each large block only to the device that was the default when it made that "
                "block, so the region faults.",
                deviceText(misuse.device), named(memory), memory.info.reachedBy),
            .fix =
                "Run with HSA_XNACK=1, so that every device can reach it, or keep managed memory "
                "to one device."};
  }
};

}  // namespace

RuleKind wrong_owner() {
  return {
      .id = "wrong-owner",
      .severity = Severity::Error,
      .summary =
          "Shared or managed memory is freed or used through a context or device that does "
          "not own it.",
      .explanation =
          "SVM and USM belong to the context that allocated them. OpenMP managed memory is freed "
          "through the default device, which must be the one that it was allocated under. On AMD "
          "GPUs only the devices that HSA has opened it to can use it.",
      .lookAlikes =
          "Another queue of the same context. Host or shared USM as one side of a copy. A second "
          "GPU where SVM is accessible by default. A block that fell back to ordinary memory.",
      .fix = "Use the context or the default device that allocated it.",
      .drivers =
          "It works where all contexts or devices share one heap, as on PoCL or between two AMD "
          "GPUs. With the host as the default device, libgomp ends the program at the free.",
      .spec = "Shared Virtual Memory",
      .precedence = Precedence::First,
      .make = makeRule<WrongOwner>};
}

}  // namespace bufscope::rules
