#include "model/track/script_line.h"

#include <algorithm>

#include "capture/wire/scripts.h"

namespace bufscope {

ScriptLine readScriptLine(const wire::Record& record) {
  constexpr std::size_t kMaxText = 4096;
  constexpr std::uint64_t kMaxPosition = 1 << 30;
  const auto position = [&](std::size_t index) {
    const std::uint64_t value = record.find(wire::Field::Offset, index).value_or(0);
    return static_cast<int>(std::min(value, kMaxPosition));
  };
  const auto parts = record.textParts(2);
  return {.frame = {.function = std::string(parts[1].substr(0, kMaxText)),
                    .file = std::string(parts[0].empty() ? "<>" : parts[0].substr(0, kMaxText)),
                    .line = position(0),
                    .column = position(1),
                    .module = std::string(kScriptModule),
                    .offset = expressionEnd(position(2), position(3))},
          .digest = record.find(wire::Field::Value),
          .hasChanged = (record.get(wire::Field::Flags) & wire::kScriptChanged) != 0};
}

}  // namespace bufscope
