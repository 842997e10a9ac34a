// The drop-in libOpenCL.so.1 defines nothing. It depends on the agent, and the dynamic linker finds
// each OpenCL function there, so there is one agent however many ways lead to it.
#include "capture/agent/base/linkage.h"

namespace {

__attribute__((constructor)) void start() { bufscope_init_drop_in(); }

}  // namespace
