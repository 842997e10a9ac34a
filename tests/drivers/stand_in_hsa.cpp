// A stand-in for the HSA runtime, built on its real headers: it loads tools as ROCr does, and calls
// through the tables that they may have changed. HSA_XNACK=1 opens SVM to all agents.
#define AMD_INTERNAL_BUILD
#include <dlfcn.h>
#include <hsa_api_trace.h>

#include <cstdlib>
#include <sstream>

namespace {

HsaApiTableContainer tables;

hsa_status_t systemInfo(hsa_system_info_t name, void* value) {
  if (name != HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT) return HSA_STATUS_ERROR;
  *static_cast<bool*>(value) = std::getenv("HSA_XNACK") != nullptr;
  return HSA_STATUS_SUCCESS;
}

}  // namespace

hsa_status_t hsa_init() {
  tables.core.hsa_system_get_info_fn = systemInfo;
  tables.amd_ext.hsa_amd_svm_attributes_set_fn = [](auto...) { return HSA_STATUS_SUCCESS; };
  tables.amd_ext.hsa_amd_svm_prefetch_async_fn = [](auto...) { return HSA_STATUS_SUCCESS; };
  const char* names = std::getenv("HSA_TOOLS_LIB");
  const bool loadsTools = names != nullptr && std::getenv("STAND_IN_LOADS_NO_TOOLS") == nullptr;
  std::istringstream list(loadsTools ? names : "");
  using OnLoad = bool (*)(HsaApiTable*, uint64_t, uint64_t, const char* const*);
  for (std::string name; list >> name;)
    if (void* tool = dlopen(name.c_str(), RTLD_LAZY))
      reinterpret_cast<OnLoad>(dlsym(tool, "OnLoad"))(&tables.root, tables.root.version.major_id, 0,
                                                      nullptr);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t name, void* value) {
  return tables.core.hsa_system_get_info_fn(name, value);
}

hsa_status_t hsa_amd_svm_attributes_set(void* start, size_t size,
                                        hsa_amd_svm_attribute_pair_t* attributes, size_t count) {
  return tables.amd_ext.hsa_amd_svm_attributes_set_fn(start, size, attributes, count);
}

hsa_status_t hsa_amd_svm_prefetch_async(void* start, size_t size, hsa_agent_t agent, uint32_t count,
                                        const hsa_signal_t* waits, hsa_signal_t completion) {
  return tables.amd_ext.hsa_amd_svm_prefetch_async_fn(start, size, agent, count, waits, completion);
}
