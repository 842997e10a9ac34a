#pragma once

#include <cstdint>
#include <string_view>

// Groups of cl_mem_flags that the agent and the tracker must read alike.
namespace bufscope::wire {

/// Whether host_ptr is not the data, but Qualcomm's descriptor, PowerVR's handle or Vivante's
/// physical address. On Vivante, bit 28 only asks for uncached memory.
constexpr bool pointsElsewhere(std::uint64_t flags, bool onVivante) {
  constexpr std::uint64_t kUseHostPointer = 0x8;
  if (onVivante) return (flags & 1 << 29) != 0;
  return (flags & kUseHostPointer) != 0 && (flags & (1 << 28 | 1 << 29)) != 0;
}
constexpr bool isVivante(std::string_view platform) { return platform.starts_with("Vivante"); }

/// Drivers take cl_map_flags of 0 for CL_MAP_READ | CL_MAP_WRITE.
constexpr std::uint64_t mapFlagsOf(std::uint64_t given) { return given != 0 ? given : 0x3; }

/// CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY.
inline constexpr std::uint64_t kKernelAccess = 0x7;
/// CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS.
inline constexpr std::uint64_t kHostAccess = 0x380;

}  // namespace bufscope::wire
