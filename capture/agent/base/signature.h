#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "capture/wire/api.h"

// Each function's signature, made from the API table. OpenCL passes only integers and pointers, so
// their widths say all that a calling convention needs, and one wrapper serves every function.
namespace bufscope::agent {

template <wire::Width W>
using Integer =
    std::conditional_t<W == wire::Width::Word, std::uintptr_t,
                       std::conditional_t<W == wire::Width::Bits32, std::uint32_t, std::uint64_t>>;

template <wire::Api A>
using ResultOf = Integer<wire::infoOf(A).result.width>;
template <wire::Api A, std::size_t I>
using ParameterOf = Integer<wire::infoOf(A).parameterSlots[I].width>;
template <wire::Api A>
using IndicesOf = std::make_index_sequence<wire::infoOf(A).arity>;

/// CL_PLATFORM_NOT_FOUND_KHR. Not in opencl.h, which exports.cpp cannot include.
inline constexpr std::int32_t kPlatformNotFound = -1001;

/// Where an entry point was called from.
struct Caller {
  std::uintptr_t returnAddress;
  std::uintptr_t stackPointer;
};

#define BUFSCOPE_CALLER()                                                                   \
  (::bufscope::agent::Caller{reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)), \
                             reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa())})

template <typename T>
std::uint64_t toWord(T value) {
  if constexpr (std::is_pointer_v<T>)
    return reinterpret_cast<std::uintptr_t>(value);
  else
    return static_cast<std::uint64_t>(value);
}

}  // namespace bufscope::agent
