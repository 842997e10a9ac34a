// Takes the place of a driver. Each creation and release prints a line with the return addresses
// that lie in the program, as addresses in its ELF file.

#include <CL/cl.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <cstdio>

namespace {

[[gnu::always_inline]] inline void printStack() {
  void* addresses[32];
  const int depth = backtrace(addresses, 32);
  for (int i = 0; i < depth; ++i) {
    Dl_info symbol;
    link_map* module = nullptr;
    dladdr1(addresses[i], &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    if (!module || module->l_prev) continue;
    std::printf("%zu ", reinterpret_cast<std::size_t>(addresses[i]) - module->l_addr);
  }
  std::puts("");
}

char object;

}  // namespace

cl_mem clCreateBuffer(cl_context, cl_mem_flags, size_t, void*, cl_int* status) {
  printStack();
  if (status) *status = CL_SUCCESS;
  return reinterpret_cast<cl_mem>(&object);
}

cl_int clReleaseMemObject(cl_mem) {
  printStack();
  return CL_SUCCESS;
}

// The C++ bindings refer to these whether or not a program uses them.
cl_int clRetainMemObject(cl_mem) { return CL_SUCCESS; }
cl_int clReleaseContext(cl_context) { return CL_SUCCESS; }
cl_int clReleaseCommandQueue(cl_command_queue) { return CL_SUCCESS; }
cl_int clReleaseDevice(cl_device_id) { return CL_SUCCESS; }
