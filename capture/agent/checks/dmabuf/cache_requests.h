#pragma once

#include "capture/agent/checks/dmabuf/request.h"

// The requests for cache maintenance, of dma-bufs and of GPU drivers.
namespace bufscope::agent {

bool mayBeCacheRequest(unsigned number);
/// Needs the memory lock.
void noteCacheRequest(const KernelRequest& request);

}  // namespace bufscope::agent
