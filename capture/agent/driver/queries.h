#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/agent/base/opencl.h"

// The agent's own calls to the driver.
namespace bufscope::agent {

/// The function `name` on a route, with its type from the OpenCL headers. Null if it has none.
#define BUFSCOPE_REAL(route, name) \
  (reinterpret_cast<decltype(&::name)>((route).function(::bufscope::wire::Api::name)))

/// `subject` is what comes before the size in a clGet...Info call.
template <typename T, typename Function, typename... Subject>
std::optional<T> query(Function function, Subject... subject) {
  T value{};
  if (function == nullptr || function(subject..., sizeof value, &value, nullptr) != CL_SUCCESS)
    return std::nullopt;
  return value;
}

template <typename T, typename Function, typename... Subject>
std::vector<T> queryList(Function function, Subject... subject) {
  std::size_t size = 0;
  if (function == nullptr || function(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<T> values(size / sizeof(T));
  if (values.empty() ||
      function(subject..., values.size() * sizeof(T), values.data(), nullptr) != CL_SUCCESS)
    return {};
  return values;
}

template <typename Function, typename... Subject>
std::string queryText(Function function, Subject... subject) {
  std::vector<char> characters = queryList<char>(function, subject...);
  characters.push_back('\0');
  return characters.data();
}

}  // namespace bufscope::agent
