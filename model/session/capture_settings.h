#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "capture/wire/checks.h"

namespace bufscope {

/// How long --check kernels may simulate one launch.
inline constexpr std::chrono::seconds kDefaultKernelTime(10);

/// What --budget takes.
class CheckBudget {
 public:
  /// From a percentage as a user types it. Throws std::runtime_error.
  explicit CheckBudget(std::string text);
  static CheckBudget whole() { return CheckBudget("100"); }

  const std::string& text() const { return text_; }
  /// In hundredths of a percent.
  std::uint32_t share() const { return share_; }

 private:
  std::string text_;
  std::uint32_t share_;
};

/// The options that bufscope passes on to bufscope-target, which chooses whatever is empty.
struct CaptureSettings {
  /// As both programs' command lines have them.
  std::vector<std::string> arguments() const;
  /// The part that an inspector may choose over TCP.
  CaptureSettings checksOnly() const {
    return {.check = check,
            .emulated = emulated,
            .budget = budget,
            .thorough = thorough,
            .snapshots = snapshots};
  }
  /// The rest.
  CaptureSettings withoutChecks() const;

  std::optional<wire::CheckLevel> check;
  bool emulated = false;
  std::optional<CheckBudget> budget;
  bool thorough = false;  ///< See wire::Checks.
  std::uint32_t snapshots = 0;

  // Only bufscope-target acts on these, so values stay as the user typed them.
  std::string inject;
  std::string deviceTimes;
  std::string snapshotLimit;
  bool probes = true;
  std::string duration;
  bool detaches = false;
  std::optional<std::string> spoolLimit;
};

/// Empty for no level.
std::string_view checkLevelName(std::optional<wire::CheckLevel> level);
std::optional<wire::CheckLevel> checkLevelNamed(std::string_view name);

}  // namespace bufscope
