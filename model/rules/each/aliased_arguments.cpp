#include <fmt/format.h>

#include <algorithm>

#include "model/data/wording.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/objects.h"

namespace bufscope::rules {
namespace {

using wire::ArgumentUse;

bool isUnused(const Use& use) { return use.code && use.access == Access::None; }

bool meet(const std::set<std::uint64_t>& first, std::uint64_t firstStart,
          const std::set<std::uint64_t>& second, std::uint64_t secondStart) {
  return std::ranges::any_of(first, [&](std::uint64_t offset) {
    return second.contains(firstStart + offset - secondStart);
  });
}

std::uint64_t startOf(const Use& use) { return use.pointsAt.value_or(use.memory->origin); }

class AliasedArguments : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& launch) override {
    if (launch->refused || !launch->kernel || !launch->settings) return;
    const std::vector<Use>& uses = launch->uses;
    for (std::size_t i = 1; i < uses.size(); ++i)
      for (std::size_t j = 0; j < i; ++j)
        if (&uses[i].memory->root() == &uses[j].memory->root()) judge(*launch, uses[j], uses[i]);
  }

 private:
  void judge(const Command& launch, const Use& first, const Use& second) {
    if (second.parameter >= launch.kernel->parameters.size() || isUnused(first) || isUnused(second))
      return;
    if (first.memory->image)
      judgeImage(launch, first, second);
    else if (first.code && second.code)
      judgePointers(launch, first, second);
  }

  void judgeImage(const Command& launch, const Use& first, const Use& second) {
    const ArgumentUse one = launch.kernel->parameters[first.parameter].use;
    const ArgumentUse other = launch.kernel->parameters[second.parameter].use;
    if (first.memory != second.memory || one == other) return;
    const auto qualifier = [](ArgumentUse use) {
      return use == ArgumentUse::Reads    ? "read_only"
             : use == ArgumentUse::Writes ? "write_only"
                                          : "read_write";
    };
    report({Severity::Error, launch.call, {first.memory.get()}}, [&] {
      return Explanation{
          .title = "One image is both read and written by a launch",
          .message = fmt::format(
              "{} gets {} as {}, which is {}, and as {}, which is {}. That is undefined behaviour.",
              capitalised(named(launch)), named(*first.memory), parameterText(launch, first),
              qualifier(one), parameterText(launch, second), qualifier(other)),
          .fix = "Write to a second image and swap the two, or use one read_write argument.",
          .related = {{"the image is created here", first.memory->created}}};
    });
  }

  void judgePointers(const Command& launch, const Use& first, const Use& second) {
    const KernelFacts& facts = *launch.kernel->facts;
    const bool firstIsRestrict = facts.parameters[first.parameter].isRestrict;
    if ((!firstIsRestrict && !facts.parameters[second.parameter].isRestrict) ||
        (!first.writes() && !second.writes()) || !overlap(first.region, second.region))
      return;
    if (sampled_ != launch.settings) {
      sampled_ = launch.settings;
      samples_ = sampleOffsets(facts, sampled_->sizes, sampled_->values);
    }
    const SampledOffsets& one = samples_[first.parameter];
    const SampledOffsets& other = samples_[second.parameter];
    const bool isSure = meet(one.stores, startOf(first), other.loads, startOf(second)) ||
                        meet(one.loads, startOf(first), other.stores, startOf(second)) ||
                        meet(one.stores, startOf(first), other.stores, startOf(second));
    const auto isKnown = [](const SampledOffsets& each) {
      return !each.loads.empty() || !each.stores.empty();
    };
    if (!isSure && isKnown(one) && isKnown(other)) return;
    report({isSure ? Severity::Error : Severity::Note,
            launch.call,
            {first.memory.get(), second.memory.get()}},
           [&] {
             return Explanation{
                 .title = fmt::format("A restrict pointer {} its bytes with another argument",
                                      isSure ? "shares" : "may share"),
                 .message = fmt::format(
                     "{} gets the memory of {} as both {} and {}, and {} is declared restrict. {}",
                     capitalised(named(launch)), named(*first.memory), parameterText(launch, first),
                     parameterText(launch, second),
                     parameterText(launch, firstIsRestrict ? first : second),
                     isSure ? "It writes bytes through one that it also uses through the other, "
                              "which is undefined behaviour."
                            : "If it writes bytes through one that it also uses through the other, "
                              "that is undefined behaviour."),
                 .fix = "Remove restrict from the kernel's parameters, or pass separate buffers.",
                 .related = {{fmt::format("{} is created here", named(*first.memory)),
                              first.memory->created}}};
           });
  }

  LocalPtr<const LaunchSettings> sampled_;
  std::vector<SampledOffsets> samples_;
};

}  // namespace

RuleKind aliased_arguments() {
  return {.id = "aliased-arguments",
          .severity = Severity::Error,
          .summary =
              "A launch gets one image to read and to write, or a restrict pointer that overlaps "
              "another.",
          .explanation =
              "One image must not be passed as arguments with different access qualifiers. A "
              "restrict pointer promises the compiler that no other pointer reaches the written "
              "bytes. It is an error where the kernel's code shows, for some work-items, that the "
              "two overlap, and a note where their offsets depend on data.",
          .lookAlikes =
              "One image or buffer given twice for reading. Pointers without restrict. Sub-buffers "
              "or offsets that keep the two apart. An argument that this launch does not use.",
          .fix = "Use separate objects for input and output, or remove restrict.",
          .drivers =
              "It works where images are plain memory and the compiler ignores restrict. GPUs read "
              "both through caches that do not see the kernel's own writes.",
          .spec = "Setting Kernel Arguments",
          .needsKernelCode = true,
          .make = makeRule<AliasedArguments>};
}

}  // namespace bufscope::rules
