
#include <cstdio>
#include <cstdlib>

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

namespace bufscope::agent {
namespace {

bool mayForceProfiling(std::string_view extensions) {
  const char* chosen = std::getenv(wire::kDeviceTimesVariable);
  if (chosen != nullptr) return std::string_view(chosen) == "always";
  // A queue with profiling refuses commands on protected memory, which may be imported later.
  return extensions.find("cl_arm_import_memory_protected") == std::string_view::npos;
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
  DeviceFacts facts{device, major * 100 + minor * 10, mayForceProfiling(extensions),
                    extensions.find("cl_khr_command_buffer") != std::string::npos &&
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
                                     (facts.mayForceProfiling ? 0 : wire::kProfilingLeftOff));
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
