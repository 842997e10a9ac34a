// Compiles only if each row of the API table agrees with the OpenCL headers.
#include <cstddef>
#include <type_traits>

#include "capture/wire/api.h"
#include "tests/drivers/all_opencl.h"

namespace bufscope::wire {
namespace {

/// Pointers must be words, and OpenCL's integers have the same width on every machine.
template <typename T>
constexpr bool fits(Parameter parameter) {
  if constexpr (std::is_void_v<T>)
    return parameter.field == Field::None;
  else if constexpr (std::is_pointer_v<T>)
    return parameter.width == Width::Word;
  else if (parameter.shape != Shape::Value && parameter.shape != Shape::Unrecorded &&
           parameter.shape != Shape::Count)
    return false;
  else if (parameter.width == Width::Word)
    return sizeof(T) == sizeof(void*);
  else
    return sizeof(T) == (parameter.width == Width::Bits32 ? 4 : 8);
}

template <typename Result, typename... Parameters>
constexpr bool matches(const ApiInfo& info, Result (* /*type*/)(Parameters...)) {
  // These rows serve two revisions of a provisional extension, and pass the tail on as words.
  if (info.parameterSlots[2].shape == Shape::CommandProperties)
    return info.arity == sizeof...(Parameters) || info.arity == sizeof...(Parameters) + 1;
  [[maybe_unused]] std::size_t index = 0;
  return info.arity == sizeof...(Parameters) && fits<Result>(info.result) &&
         (fits<Parameters>(info.parameterSlots[index++]) && ...);
}

/// The slot of a function in the dispatch table, or `otherwise` if it has none.
#define SLOT(name, otherwise)                       \
  []<typename Table>(Table*) -> std::size_t {       \
    if constexpr (requires { &Table::name; })       \
      return offsetof(Table, name) / sizeof(void*); \
    else                                            \
      return otherwise;                             \
  }(static_cast<cl_icd_dispatch*>(nullptr))

#define CHECK_ROW(id, name, ...)                                                             \
  static_assert(matches(infoOf(Api::name), static_cast<decltype(&::name)>(nullptr)), #name); \
  static_assert(SLOT(name, kApiLimit) == ((id) < kDispatchSlots ? (id) : kApiLimit), #name);

BUFSCOPE_API_TABLE(CHECK_ROW)

}  // namespace
}  // namespace bufscope::wire
