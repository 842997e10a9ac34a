// Knows what each program was last built from. Builds with -cl-kernel-arg-info, which tells const
// arguments apart, and hides that.
#include <algorithm>
#include <atomic>
#include <map>
#include <tuple>
#include <unordered_map>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/hooks/builds.h"
#include "capture/agent/hooks/callbacks.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/record/call.h"

namespace bufscope::agent {
namespace {

constexpr std::string_view kOption = "-cl-kernel-arg-info";
constexpr std::size_t kMaxOptions = 1 << 20;

struct ProgramFacts {
  cl_context context = nullptr;
  BuildId build = 0;
  bool fromSource = false;
  bool acceptsOption = false;
  bool optionAdded = false;
  bool optionsWereNull = false;
};

struct Programs : std::unordered_map<cl_program, ProgramFacts> {};
/// By device, and by whether the options are null and the program is from source.
struct WithheldInfo : std::map<std::tuple<cl_device_id, bool, bool>, bool> {};

/// Their callbacks may get a program whose address the table still has for an earlier one.
constinit std::atomic<int> linksWithCallbacks = 0;

ProgramFacts factsOf(cl_program program) {
  const TableLock lock;
  const auto found = immortal<Programs>().find(program);
  return found != immortal<Programs>().end() ? found->second : ProgramFacts();
}

void remember(cl_program program, const ProgramFacts& facts) {
  const TableLock lock;
  immortal<Programs>()[program] = facts;
}

/// Takes `program`, and gives one that is loaded from its binary.
cl_program reloaded(const Route& route, cl_context context, cl_program program) {
  cl_device_id device = devicesOf(context).front().device;
  const auto getInfo = BUFSCOPE_REAL(route, clGetProgramInfo);
  BUFSCOPE_REAL(route, clBuildProgram)(program, 0, nullptr, kOption.data(), nullptr, nullptr);
  const auto sizes = queryList<std::size_t>(getInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(sizes.empty() ? 0 : sizes.front());
  std::vector<const unsigned char*> binaries(sizes.size());
  cl_program loaded = nullptr;
  if (!binary.empty()) {
    binaries.front() = binary.data();
    if (getInfo(program, CL_PROGRAM_BINARIES, binaries.size() * sizeof(void*),
                static_cast<void*>(binaries.data()), nullptr) == CL_SUCCESS)
      loaded = BUFSCOPE_REAL(route, clCreateProgramWithBinary)(context, 1, &device, sizes.data(),
                                                               binaries.data(), nullptr, nullptr);
  }
  BUFSCOPE_REAL(route, clReleaseProgram)(program);
  return loaded;
}

/// Drivers differ in what they tell without the option, so a private program is built to find out.
bool buildsWithoutInfo(const Route& route, const ProgramFacts& facts) {
  const char* source = "kernel void k(global int* a) { *a = 0; }";
  cl_program program =
      BUFSCOPE_REAL(route, clCreateProgramWithSource)(facts.context, 1, &source, nullptr, nullptr);
  if (program != nullptr && !facts.fromSource) program = reloaded(route, facts.context, program);
  if (program == nullptr) return false;
  BUFSCOPE_REAL(route, clBuildProgram)
  (program, 0, nullptr, facts.optionsWereNull ? nullptr : "", nullptr, nullptr);
  bool withheld = false;
  if (cl_kernel kernel = BUFSCOPE_REAL(route, clCreateKernel)(program, "k", nullptr)) {
    withheld = !query<cl_uint>(BUFSCOPE_REAL(route, clGetKernelArgInfo), kernel, 0U,
                               CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    BUFSCOPE_REAL(route, clReleaseKernel)(kernel);
  }
  BUFSCOPE_REAL(route, clReleaseProgram)(program);
  return withheld;
}

bool wouldWithholdInfo(const Route& route, const ProgramFacts& facts) {
  const std::vector<DeviceFacts> devices = devicesOf(facts.context);
  if (devices.empty()) return false;
  const std::tuple key(devices.front().device, facts.optionsWereNull, facts.fromSource);
  {
    const TableLock lock;
    const auto known = immortal<WithheldInfo>().find(key);
    if (known != immortal<WithheldInfo>().end()) return known->second;
  }
  if (threadState().callbackDepth != 0) return false;  // No build may block there.
  const bool withheld = buildsWithoutInfo(route, facts);
  const TableLock lock;
  return immortal<WithheldInfo>()[key] = withheld;
}

BuildId recordCreation(const Call& call) {
  using wire::Api;
  if (call.api() == Api::clCreateProgramWithSource) return 0;
  if (call.api() == Api::clCreateProgramWithBinary) return recordBinary(call);
  if (call.api() == Api::clCreateProgramWithBuiltInKernels)
    return recordUnknownBuild(wire::UnknownCode::BuiltIn);
  if (call.api() != Api::clLinkProgram) return recordIl(call);
  std::vector<BuildId> inputs;
  for (cl_program input : listArgument<cl_program>(call, 4, 5))
    inputs.push_back(factsOf(input).build);
  return recordLink(inputs);
}

}  // namespace

BuildId buildOf(cl_program program) {
  return linksWithCallbacks > 0 && threadState().callbackDepth != 0 ? 0 : factsOf(program).build;
}

void createProgram(Call& call) {
  const int notifies = call.api() == wire::Api::clLinkProgram &&
                               call.argument(call.indexOf(wire::Field::Callback)) != 0
                           ? 1
                           : 0;
  const WrappedCallback callback(call);
  linksWithCallbacks += notifies;
  call.forward();
  if (call.result() != 0) {
    const auto context = call.argument<cl_context>(0);
    const bool fromSource = call.api() == wire::Api::clCreateProgramWithSource;
    const bool fromBinary = call.api() == wire::Api::clCreateProgramWithBinary;
    remember(call.result<cl_program>(), {context, recordCreation(call), fromSource,
                                         (fromSource || fromBinary) && versionOf(context) >= 120});
  }
  linksWithCallbacks -= notifies;
}

void getProgramInfo(Call& call) {
  getObjectInfo(call);
  if (call.succeeded() && InfoRequest(call).name == CL_PROGRAM_BINARIES)
    recordTakenBinaries(call, factsOf(call.argument<cl_program>(0)).build);
}

void buildProgram(Call& call) {
  constexpr std::size_t kOptionsIndex = 3;
  const auto program = call.argument<cl_program>(0);
  const auto* given = call.argument<const char*>(kOptionsIndex);
  const auto options = given != nullptr ? readableString(given, kMaxOptions) : "";
  const bool notifies = call.argument(call.indexOf(wire::Field::Callback)) != 0;
  const WrappedCallback callback(call);

  const ProgramFacts before = factsOf(program);
  if (!before.acceptsOption && !before.fromSource) return call.forward();
  ProgramFacts facts = before;
  facts.optionsWereNull = given == nullptr;
  call.begin();
  if (facts.fromSource)
    facts.build = options && options->size() < kMaxOptions
                      ? recordSourceBuild(call, facts.context, *options)
                      : 0;
  // Options that are compiled and linked apart would carry over to a program of the driver's
  // making.
  facts.optionAdded = facts.acceptsOption && call.api() == wire::Api::clBuildProgram && options &&
                      options->size() < kMaxOptions && options->find(kOption) == options->npos;
  // In front, where it cannot become the value of a trailing -D or -I.
  std::string changed(kOption);
  if (facts.optionAdded && options->empty() && facts.fromSource &&
      std::ranges::all_of(devicesOf(facts.context), &DeviceFacts::describesWithoutOptions)) {
    // With the option it would be another build, and miss what plain runs have cached.
    call.replace(kOptionsIndex, std::uint64_t{0});
  } else if (facts.optionAdded) {
    if (!options->empty()) changed.append(" ").append(*options);
    call.replace(kOptionsIndex, changed.c_str());
  }
  remember(program, facts);  // The callback may ask before the call returns.
  call.forward();

  if (facts.optionAdded && call.status() == CL_INVALID_BUILD_OPTIONS && !notifies) {
    facts.optionAdded = false;
    remember(program, facts);
    call.replace(kOptionsIndex, given);
    call.retry();
  } else if (!call.succeeded() && call.status() != CL_BUILD_PROGRAM_FAILURE &&
             call.status() != CL_INVALID_BUILD_OPTIONS) {
    remember(program, before);  // The earlier build still stands.
  }
}

void getBuildInfo(Call& call) {
  call.begin();
  const auto program = call.argument<cl_program>(0);
  if (InfoRequest(call).name != CL_PROGRAM_BUILD_OPTIONS || !factsOf(program).optionAdded)
    return call.forward();
  std::string options = queryText(BUFSCOPE_REAL(call.route(), clGetProgramBuildInfo), program,
                                  call.argument<cl_device_id>(1), CL_PROGRAM_BUILD_OPTIONS);
  const std::size_t at = options.find(kOption);
  if (at == std::string::npos) return call.forward();
  options.erase(at, kOption.size() + 1);
  answerInfo(call, options.c_str(), options.size() + 1);
}

void getKernelArgumentInfo(Call& call) {
  call.begin();
  const auto kernel = call.argument<cl_kernel>(0);
  if (kernel == nullptr) return call.forward();
  const auto getInfo = BUFSCOPE_REAL(call.route(), clGetKernelInfo);
  const ProgramFacts facts =
      factsOf(query<cl_program>(getInfo, kernel, CL_KERNEL_PROGRAM).value_or(nullptr));
  const bool hidden =
      facts.optionAdded &&
      call.argument(1) < query<cl_uint>(getInfo, kernel, CL_KERNEL_NUM_ARGS).value_or(0) &&
      wouldWithholdInfo(call.route(), facts);
  if (hidden)
    call.answer(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  else
    call.forward();
}

}  // namespace bufscope::agent
