#pragma once

#include "capture/agent/checks/dmabuf/descriptors.h"

namespace bufscope::agent {

/// An ioctl that has succeeded.
struct KernelRequest {
  int fd = -1;
  Descriptor to;
  unsigned number = 0;
  const void* argument = nullptr;
  std::uint64_t began = 0;
  std::uint32_t stack = 0;  ///< Only where the program made it itself, while being recorded.
};

}  // namespace bufscope::agent
