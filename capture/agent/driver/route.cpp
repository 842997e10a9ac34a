#include "capture/agent/driver/route.h"

#include <utility>

#include "capture/agent/base/signature.h"

namespace bufscope::agent {
namespace {

using wire::Api;

template <Api A, typename = IndicesOf<A>>
struct Invoker;

template <Api A, std::size_t... I>
struct Invoker<A, std::index_sequence<I...>> {
  static std::uint64_t invoke(void* function, [[maybe_unused]] const std::uint64_t* arguments) {
    using Pointer = ResultOf<A> (*)(ParameterOf<A, I>...);
    return reinterpret_cast<Pointer>(function)(static_cast<ParameterOf<A, I>>(arguments[I])...);
  }
};

constexpr auto kInvokers = [] {
  std::array<std::uint64_t (*)(void*, const std::uint64_t*), wire::kApiLimit> invokers{};
#define BUFSCOPE_INVOKER(id, name, ...) invokers[id] = &Invoker<Api::name>::invoke;
  BUFSCOPE_API_TABLE(BUFSCOPE_INVOKER)
#undef BUFSCOPE_INVOKER
  return invokers;
}();

}  // namespace

std::uint64_t invoke(Api api, void* function, const std::uint64_t* arguments) {
  return kInvokers[wire::indexOf(api)](function, arguments);
}

}  // namespace bufscope::agent
