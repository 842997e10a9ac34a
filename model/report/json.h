#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace bufscope {

using Json = nlohmann::ordered_json;

/// Names from a capture need not be UTF-8.
inline std::string jsonText(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }
inline Json orNull(std::optional<int> value) { return value ? Json(*value) : Json(); }

}  // namespace bufscope
