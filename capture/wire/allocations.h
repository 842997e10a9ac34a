#pragma once

#include <cstdint>

#include "capture/wire/api.h"

// What the agent and the tracker agree on about SVM and USM.
namespace bufscope::wire {

/// Facts name an allocation by this. It is odd, so it is no cl_mem's.
constexpr std::uint64_t handleOfAllocation(std::uint64_t address) { return address | 1; }

constexpr bool allocatesSvm(Api api) { return api == Api::clSVMAlloc || api == Api::clSVMAllocARM; }

/// CL_MEM_SVM_FINE_GRAIN_BUFFER.
inline constexpr std::uint64_t kFineGrainFlag = 1 << 10;

/// The names that clSetKernelExecInfo takes. A list is recorded as Pointer, and a switch as Value.
enum ExecInfo : std::uint16_t {
  kSvmPointers = 0x11B6,
  kSystemPointers = 0x11B7,
  kSvmPointersArm = 0x40B8,
  kSystemPointersArm = 0x40B9,
  kAllHostUsm = 0x4200,
  kAllDeviceUsm = 0x4201,
  kAllSharedUsm = 0x4202,
  kUsmPointers = 0x4203,
};

constexpr bool isPointerList(std::uint64_t name) {
  return name == kSvmPointers || name == kSvmPointersArm || name == kUsmPointers;
}

}  // namespace bufscope::wire
