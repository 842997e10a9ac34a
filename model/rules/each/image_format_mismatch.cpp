#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/rules/phrases.h"
#include "model/rules/rule.h"
#include "model/track/objects.h"

namespace bufscope::rules {
namespace {

/// How a kernel must read and write such channels.
std::optional<NumberKind> kindFor(wire::ChannelNumber channel) {
  if (channel == wire::ChannelNumber::Unknown) return std::nullopt;
  return channel == wire::ChannelNumber::Signed     ? NumberKind::Signed
         : channel == wire::ChannelNumber::Unsigned ? NumberKind::Unsigned
                                                    : NumberKind::Float;
}

std::string functionFor(const Use& use, NumberKind kind) {
  const char* suffix = kind == NumberKind::Float ? "f" : kind == NumberKind::Signed ? "i" : "ui";
  if (use.code->stores == Likelihood::Never) return fmt::format("read_image{}", suffix);
  if (use.code->loads == Likelihood::Never) return fmt::format("write_image{}", suffix);
  return fmt::format("read_image{0} or write_image{0}", suffix);
}

class ImageFormatMismatch : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& launch) override {
    for (const Use& use : launch->uses)
      if (use.code && use.memory->image && !launch->refused) judge(*launch, use);
  }

 private:
  void judge(const Command& launch, const Use& use) {
    const auto right = kindFor(use.memory->image->format.channelType().number);
    if (!right) return;
    const auto& calls = use.code->imageCalls;
    for (const NumberKind kind : {NumberKind::Float, NumberKind::Signed, NumberKind::Unsigned}) {
      const Likelihood called = calls[number(kind)];
      if (kind == *right || called == Likelihood::Never) continue;
      const bool isSure = called == Likelihood::Certain;
      // A kernel that has both may choose by the format.
      if (!isSure && calls[number(*right)] != Likelihood::Never) continue;
      report({isSure ? Severity::Error : Severity::Warning, launch.call, {use.memory.get()}},
             [&] { return explain(launch, use, kind, *right); });
    }
  }

  static Explanation explain(const Command& launch, const Use& use, NumberKind called,
                             NumberKind right) {
    const Memory& image = *use.memory;
    return {.title = "A kernel uses the wrong function for an image's channel type",
            .message = fmt::format(
                "{} has {} as {}, and uses it with {}. That is undefined for its channel type, {}.",
                capitalised(named(launch)), named(image), parameterText(launch, use),
                functionFor(use, called), image.image->format.channelType().name),
            .fix = fmt::format("Use {}, or create the image with {}.", functionFor(use, right),
                               called == NumberKind::Float    ? "a CL_UNORM, CL_SNORM or float type"
                               : called == NumberKind::Signed ? "a CL_SIGNED_INT type"
                                                              : "a CL_UNSIGNED_INT type"),
            .related = {{"the image is created here", image.created}}};
  }
};

}  // namespace

RuleKind image_format_mismatch() {
  return {
      .id = "image-format-mismatch",
      .severity = Severity::Error,
      .summary =
          "A kernel reads or writes an image with a function that its format leaves undefined.",
      .explanation =
          "read_imagef and write_imagef are for normalised and floating-point channels, the "
          "functions that end in i for signed integers, and those in ui for unsigned ones. It is a "
          "warning where the call depends on data, and the kernel has no other for that image.",
      .lookAlikes =
          "A kernel that chooses the function by the format or by an argument. An image of which "
          "only the size is asked. A vendor's channel type.",
      .fix = "Use the function for the image's channel type.",
      .drivers =
          "A driver on a CPU may convert the values. A GPU usually gives their raw bits, or zero.",
      .spec = "OpenCL C: Built-in Image Read Functions",
      .needsKernelCode = true,
      .make = makeRule<ImageFormatMismatch>};
}

}  // namespace bufscope::rules
