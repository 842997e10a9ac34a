#pragma once

#include <cstdint>

// Groups of cl_mem_flags that the agent and the tracker must read alike.
namespace bufscope::wire {

/// With one of these, host_ptr is a vendor's descriptor or a physical address, and not the data.
inline constexpr std::uint64_t kDescriptorFlags = 1 << 28 | 1 << 29;
/// CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY.
inline constexpr std::uint64_t kKernelAccess = 0x7;
/// CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS.
inline constexpr std::uint64_t kHostAccess = 0x380;

}  // namespace bufscope::wire
