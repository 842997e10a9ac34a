#include "capture/agent/settings.h"

#include <cstdlib>

#include "capture/agent/record/channel.h"
#include "capture/wire/handshake.h"

namespace bufscope::agent {

const wire::Checks& checks() {
  static const wire::Checks asked = [] {
    wire::Checks read{wire::CheckLevel::Calls};
    if (!isEnabled()) return read;
    const char* level = std::getenv(wire::kCheckVariable);
    for (std::size_t i = 0; level != nullptr && i < wire::kCheckLevelNames.size(); ++i)
      if (wire::kCheckLevelNames[i] == level) read.level = static_cast<wire::CheckLevel>(i);
    const char* emulation = std::getenv(wire::kEmulateVariable);
    read.emulated = emulation != nullptr && *emulation != '\0';
    const char* budget = std::getenv(wire::kBudgetVariable);
    read.thorough = budget != nullptr && std::string_view(budget) == "thorough";
    if (budget != nullptr && *budget != '\0' && !read.thorough)
      read.budget = std::strtoul(budget, nullptr, 10);
    return read;
  }();
  return asked;
}

}  // namespace bufscope::agent
