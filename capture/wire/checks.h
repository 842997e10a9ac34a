#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace bufscope::wire {

/// What --check takes. Each level includes those before it. The numbers are in the file format.
enum class CheckLevel : std::uint8_t { Calls = 0, Contents = 1, Access = 2 };
inline constexpr std::array<std::string_view, 3> kCheckLevelNames{"calls", "contents", "access"};

struct Checks {
  CheckLevel level = CheckLevel::Contents;
  bool emulated = false;  ///< Always so under CheckLevel::Access.
};

}  // namespace bufscope::wire
