#pragma once

#include <cstdint>

// What the calls of BUFSCOPE_OFFLOAD_TABLE record. Index is an OpenMP device's number, and is left
// out for the host.
//
//   allocating     Size, Index (the default device); omp_realloc also SourcePointer.
//                  Its end: Pointer, Flags (ManagedFlags), and a Status if nothing was given.
//   freeing        SourcePointer, Index (the default device).
//   target         Index, then Pointer and Size for each piece of managed memory that it names.
//                  Size is what a map clause copies, or 0 if the device gets the pointer itself.
//   set device     Value.
//   HSA            Pointer, Size, Flags (HsaFlags), and each attribute and its value as Property.
namespace bufscope::wire {

enum ManagedFlags : std::uint8_t {
  kAskedManaged = 1,  ///< Otherwise omp_realloc has made it ordinary memory, as it was asked to.
  kFellBack = 2,
  kHsaLoaded = 4,
};

enum HsaFlags : std::uint8_t { kOpenByDefault = 1 };

/// HSA_AMD_SVM_ATTRIB_*.
enum HsaAttribute : std::uint16_t {
  kHsaGrain = 0,  ///< 0 is fine, and 1 coarse.
  kHsaAccessible = 0x200,
  kHsaAccessibleInPlace = 0x201,
  kHsaNoAccess = 0x202,
};

}  // namespace bufscope::wire
