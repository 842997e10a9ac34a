#include "capture/wire/api.h"

namespace bufscope::wire {

std::optional<Api> findApi(std::string_view name) {
  for (std::size_t id = 0; id < kApiLimit; ++id)
    if (kApis[id].name != nullptr && name == kApis[id].name) return static_cast<Api>(id);
  return std::nullopt;
}

}  // namespace bufscope::wire
