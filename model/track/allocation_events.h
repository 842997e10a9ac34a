#pragma once

#include <optional>
#include <vector>

#include "model/track/objects.h"
#include "model/track/observation.h"

// What is done with memory that has no cl_mem, in terms of the tracker's objects.
namespace bufscope {

/// An allocation is freed or used through a context or a device that is not its own.
struct WrongOwnerUse {
  const Memory& memory;
  const Call& call;
  bool frees = false;
  const Object* context = nullptr;      ///< For OpenCL.
  std::optional<std::uint64_t> device;  ///< For OpenMP. Empty for the host.
};

/// A kernel can get at an allocation that its launch was not told of.
struct UndeclaredUse {
  CommandPtr launch;
  MemoryPtr memory;
  MemoryPtr holder;                        ///< What the pointer is stored in, if that is memory.
  std::optional<std::uint32_t> parameter;  ///< Or the argument that is passed by value.
  std::uint64_t offset = 0;                ///< Of the pointer in either.
  const Observation* access = nullptr;     ///< What shows that the allocation was touched.
};

/// A target construct, or a call of HSA on a range.
struct Offload {
  struct Piece {
    MemoryPtr memory;
    std::uint64_t mappedBytes = 0;  ///< What a map clause copies.
    bool isOutOfReach = false;      ///< The device cannot touch the block itself.
  };
  bool isRegion() const { return call.api == wire::Api::GOMP_target_ext; }

  const Call& call;
  std::optional<std::uint64_t> device;
  std::vector<Piece> pieces;
};

}  // namespace bufscope
