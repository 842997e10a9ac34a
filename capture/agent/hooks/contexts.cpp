
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "capture/agent/base/cache_lines.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/base/signature.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/driver/queues.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/hooks/callbacks.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/record/call.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"
#include "capture/wire/handshake.h"
#include "capture/wire/memory_flags.h"

namespace bufscope::agent {
namespace {

/// `names` are as in the device's record.
bool profilingSerialises(const std::string& names, std::string_view platform) {
  const char* measured = std::getenv(wire::kSerialisingVariable);
  const std::string tag = wire::deviceTag(names);
  for (const char sign : {'+', '-'})
    if (measured != nullptr && std::strstr(measured, (sign + tag).c_str()) != nullptr)
      return sign == '+';
  // Rusticl waits for each profiled command, which costs nothing only where there is no GPU.
  return platform == "rusticl" && !names.starts_with("llvmpipe");
}

/// The DeviceFlags that keep profiling off, or 0.
unsigned reasonsAgainstProfiling(std::string_view extensions, bool serialises) {
  if (const char* chosen = std::getenv(wire::kDeviceTimesVariable))
    return std::string_view(chosen) == "always" ? 0 : wire::kProfilingLeftOff;
  if (serialises) return wire::kProfilingLeftOff | wire::kProfilingSerialises;
  // A queue with profiling refuses commands on protected memory, which may be imported later.
  const bool protects = extensions.find("cl_arm_import_memory_protected") != std::string_view::npos;
  return protects ? wire::kProfilingLeftOff : 0;
}

bool commandsTakeProperties(const Route& route, cl_device_id device) {
  for (const cl_name_version& extension : queryList<cl_name_version>(
           BUFSCOPE_REAL(route, clGetDeviceInfo), device, CL_DEVICE_EXTENSIONS_WITH_VERSION))
    if (std::string_view(extension.name) == "cl_khr_command_buffer")
      return extension.version >= CL_MAKE_VERSION(0, 9, 5);
  return false;
}

DeviceFacts describeDevice(const Route& route, cl_device_id device) {
  const auto getInfo = BUFSCOPE_REAL(route, clGetDeviceInfo);
  const std::string extensions = queryText(getInfo, device, CL_DEVICE_EXTENSIONS);
  int major = 0;
  int minor = 0;
  std::sscanf(queryText(getInfo, device, CL_DEVICE_VERSION).c_str(), "OpenCL %d.%d", &major,
              &minor);
  DeviceFacts facts{
      .device = device,
      .version = major * 100 + minor * 10,
      .commandsTakeProperties = extensions.find("cl_khr_command_buffer") != std::string::npos &&
                                commandsTakeProperties(route, device)};

  const auto platform = query<cl_platform_id>(getInfo, device, CL_DEVICE_PLATFORM);
  const std::string platformName =
      platform ? queryText(BUFSCOPE_REAL(route, clGetPlatformInfo), *platform, CL_PLATFORM_NAME)
               : "";
  const std::string driverVersion = queryText(getInfo, device, CL_DRIVER_VERSION);
  // Its clFinish waits only for commands that have not been flushed yet.
  facts.finishMayReturnEarly = platformName == "rusticl" && std::atoi(driverVersion.c_str()) < 24;
  facts.runsInWaits = platformName == "Oclgrind";
  const std::string text =
      queryText(getInfo, device, CL_DEVICE_NAME) + '\0' + platformName + '\0' + driverVersion;
  facts.isVivante = wire::isVivante(platformName);
  const unsigned unprofiled =
      reasonsAgainstProfiling(extensions, profilingSerialises(text, platformName));
  facts.mayForceProfiling = unprofiled == 0;
  facts.timesEveryCommand = unprofiled == 0 && std::getenv(wire::kDeviceTimesVariable) != nullptr;
  facts.pausesProfiling = platformName == "NVIDIA CUDA";
  facts.describesWithoutOptions = platformName == "Portable Computing Language" &&
                                  std::getenv("POCL_EXTRA_BUILD_FLAGS") == nullptr;
  const bool unified = query<cl_bool>(getInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY).value_or(0);

  const cl_device_svm_capabilities svm =
      facts.version >= 200
          ? query<cl_device_svm_capabilities>(getInfo, device, CL_DEVICE_SVM_CAPABILITIES)
                .value_or(0)
          : 0;
  // Unified shared memory and unified SVM can offer the same.
  const bool takesAnyPointer = (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0 ||
                               extensions.find("_unified_s") != std::string::npos;
  RecordBuilder record;
  record.add(wire::Field::Device, device);
  record.add(wire::Field::Flags, (unified ? wire::kUnifiedMemory : 0) |
                                     (takesAnyPointer ? wire::kFineGrainSystem : 0) |
                                     (kEvictsCacheLines ? wire::kHashesEvict : 0) | unprofiled);
  record.setText(text);
  record.emit(wire::Kind::Device);
  return facts;
}

}  // namespace

void getPlatformIds(Call& call) {
  call.forward();
  const bool countedNone = call.succeeded() && readValue<cl_uint>(call.argument<void*>(2)) == 0U;
  if (countedNone || call.status() == kPlatformNotFound) noteSighting(wire::kNoPlatform);
}

void createContext(Call& call) {
  const WrappedCallback callback(call);
  call.forward();
  const auto context = call.result<cl_context>();
  if (context == nullptr) return;
  noteSighting(wire::kContextMade);
  std::vector<DeviceFacts> devices;
  for (cl_device_id device : queryList<cl_device_id>(BUFSCOPE_REAL(call.route(), clGetContextInfo),
                                                     context, CL_CONTEXT_DEVICES))
    devices.push_back(describeDevice(call.route(), device));
  addContext(context, std::move(devices));
}

}  // namespace bufscope::agent
