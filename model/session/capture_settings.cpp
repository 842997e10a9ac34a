#include "model/session/capture_settings.h"

#include <algorithm>

#include "capture/posix/quantities.h"

namespace bufscope {

CheckBudget::CheckBudget(std::string text)
    : text_(std::move(text)), share_(posix::parsePercent(text_, "--budget")) {}

std::vector<std::string> CaptureSettings::arguments() const {
  std::vector<std::string> words;
  const auto add = [&words](const char* option, std::string_view value) {
    words.emplace_back(option);
    words.emplace_back(value);
  };
  if (check) add("--check", checkLevelName(check));
  if (emulated) add("--emulate", "noncoherent");
  if (snapshots != 0)
    add("--snapshots", snapshots == wire::kAllSnapshots ? "all" : std::to_string(snapshots));
  if (!snapshotLimit.empty()) add("--snapshot-limit", snapshotLimit);
  if (!inject.empty()) add("--inject", inject);
  if (!deviceTimes.empty()) add("--device-times", deviceTimes);
  if (!probes) words.emplace_back("--no-probe");
  if (budget) add("--budget", budget->text());
  if (!duration.empty()) add("--duration", duration);
  if (detaches) words.emplace_back("--detach");
  if (spoolLimit) add("--spool-limit", *spoolLimit);
  if (thorough) words.emplace_back("--thorough");
  return words;
}

CaptureSettings CaptureSettings::withoutChecks() const {
  CaptureSettings rest = *this;
  rest.check.reset();
  rest.budget.reset();
  rest.snapshots = 0;
  rest.emulated = rest.thorough = false;
  return rest;
}

std::string_view checkLevelName(std::optional<wire::CheckLevel> level) {
  return level ? wire::kCheckLevelNames.at(static_cast<std::size_t>(*level)) : "";
}

std::optional<wire::CheckLevel> checkLevelNamed(std::string_view name) {
  const auto* found = std::ranges::find(wire::kCheckLevelNames, name);
  if (found == wire::kCheckLevelNames.end()) return std::nullopt;
  return static_cast<wire::CheckLevel>(found - wire::kCheckLevelNames.begin());
}

}  // namespace bufscope
