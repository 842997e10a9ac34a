#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace bufscope::wire {

/// What --check takes. The last two each include Contents. The numbers are in the file format.
enum class CheckLevel : std::uint8_t { Calls = 0, Contents = 1, Access = 2, Kernels = 3 };
inline constexpr std::array<std::string_view, 4> kCheckLevelNames{"calls", "contents", "access",
                                                                  "kernels"};

/// The budget with which everything is compared, whatever that costs.
inline constexpr std::uint32_t kWholeBudget = 10'000;

inline constexpr std::uint32_t kAllSnapshots = UINT32_MAX;
inline constexpr std::uint64_t kDefaultSnapshotLimit = std::uint64_t{2} << 30;

struct Checks {
  bool takesSnapshots() const { return snapshots != 0 || level == CheckLevel::Kernels; }

  CheckLevel level = CheckLevel::Contents;
  bool emulated = false;  ///< Always so under CheckLevel::Access.
  /// --budget: the share of the run that content checks may take, in hundredths of a percent.
  std::optional<std::uint32_t> budget;
  /// With no budget, compare everything as long as that is bearable. `check` asks for it.
  bool thorough = false;
  std::uint32_t snapshots = 0;  ///< How many launches each site keeps with their contents.
  std::uint64_t snapshotLimit = kDefaultSnapshotLimit;  ///< In bytes, for each process.
};

}  // namespace bufscope::wire
