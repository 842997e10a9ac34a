#include "model/diff/contents_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/data/wording.h"
#include "model/report/plain_text.h"
#include "model/report/text_report.h"

namespace bufscope {
namespace {

std::string divergenceText(const Divergence& found, const Report& before, const Report& after,
                           bool colour) {
  std::string text =
      fmt::format("First difference:\n{}: {}: {} (launch {} at this line, call {})\n",
                  painted(reportedPlace(after, found.launch.stack), "1", colour),
                  painted("results differ", "1;31", colour),
                  painted(printable(found.launch.kernel), "1", colour),
                  countText(found.launch.launch), number(found.launch.call));
  text += wrapped("  ", resultsText(found)) + wrapped("  ", inputsText(found));
  if (const auto& cause = found.cause) {
    if (!cause->role.empty() && cause->stack != StackId{})
      text += fmt::format(
          "  {}: {}\n",
          painted(reportedPlace(cause->isOfEarlierRun ? before : after, cause->stack), "1", colour),
          printable(cause->role));
    if (cause->finding)
      text += "  This finding explains it:\n    " +
              headlineText(cause->isFindingOfEarlierRun ? before : after, *cause->finding, colour) +
              wrapped("    fix: ", cause->finding->fix);
  }
  for (const std::string& note : found.notes) text += wrapped("  note: ", note);
  return text + '\n';
}

/// The launches up to the divergence and a few more, or else those at which the error rises.
std::string growthText(const ContentsDiff& diff, const Report& after) {
  constexpr std::ptrdiff_t kShownBefore = 8;
  constexpr std::ptrdiff_t kShownAfter = 4;
  const std::vector<ComparedLaunch>& all = diff.launches;
  std::vector<ComparedLaunch> shown;
  const auto first = std::ranges::find_if(all, &ComparedLaunch::differing);
  if (first != all.end()) {
    shown.assign(first - std::min(first - all.begin(), kShownBefore),
                 first + std::min(all.end() - first, kShownAfter));
  } else {
    for (const ComparedLaunch& each : all)
      if (each.error > (shown.empty() ? 0 : shown.back().error)) shown.push_back(each);
    shown.erase(shown.begin(), shown.end() - std::min(std::ssize(shown), kShownBefore));
  }
  if (shown.empty()) return "";
  std::string text =
      fmt::format("Error along the pipeline (tolerance {} ULP):\n{:>18}{:>11}{:>8}  {}\n",
                  countText(diff.tolerance.ulps.value_or(Tolerance::kDefault)), "largest error",
                  "differing", "launch", "kernel");
  for (const ComparedLaunch& each : shown)
    text += fmt::format("{:>18}{:>11}{:>8}  {} at {}\n", errorText(each), countText(each.differing),
                        countText(each.launch.launch), printable(each.launch.kernel),
                        reportedPlace(after, each.launch.stack));
  return text + '\n';
}

}  // namespace

std::string errorText(const ComparedLaunch& launch) {
  return launch.error == 0 && launch.differing != 0 ? "in integers" : errorText(launch.error);
}

std::string resultsText(const Divergence& found) {
  const DifferingNumber& number = found.number;
  const bool hasError = found.error != 0 && found.error < HUGE_VAL;
  return fmt::format("{} was {}, and is {} now. Of its {} elements ({}), {} differ{}{}.",
                     number.place(), number.component.textOf(number.before),
                     number.component.textOf(number.after), countText(found.elements), number.type,
                     countText(found.differing), found.differing == 1 ? "s" : "",
                     hasError ? ", by up to " + errorText(found.error) : "");
}

std::string inputsText(const Divergence& found) {
  if (found.cause) return "Its inputs differ: " + found.cause->text;
  if (found.inputError != 0)
    return fmt::format(
        "Its inputs were equal within the tolerance, but not exactly ({} apart). It may only "
        "magnify that: 'bufscope replay' runs it on exactly the same inputs.",
        errorText(found.inputError));
  return found.isBuiltAlike
             ? "Its inputs were equal, so the difference arises in this kernel: it depends on the "
               "driver, the device or the order of its work-items."
             : "Its inputs were equal, but it was built from other source or with other options.";
}

std::string verdictText(const ContentsDiff& diff) {
  if (!diff.isAsked) return "";
  if (diff.launches.empty()) return "No launch could be compared.";
  const auto differing = std::ranges::count_if(diff.launches, &ComparedLaunch::differing);
  return (differing == 0
              ? fmt::format("Results agree in {}", counted(diff.launches.size(), "launch"))
              : fmt::format("Results differ in {} of {}", countText(differing),
                            counted(diff.launches.size(), "launch"))) +
         (diff.notCompared.empty() ? "." : ", and some were not compared.");
}

std::vector<std::string> notComparedText(const ContentsDiff& diff) {
  std::vector<std::string> sentences;
  sentences.reserve(diff.notCompared.size());
  for (const auto& [reason, count] : diff.notCompared)
    sentences.push_back(fmt::format("{}: {}{}", counted(count, "launch"), reason,
                                    reason.ends_with('.') ? "" : "."));
  return sentences;
}

std::string contentsText(const ContentsDiff& diff, const Report& before, const Report& after,
                         bool colour) {
  return (diff.divergence ? divergenceText(*diff.divergence, before, after, colour) : "") +
         growthText(diff, after);
}

}  // namespace bufscope
