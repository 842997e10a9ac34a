// Builds programs with -cl-kernel-arg-info, which tells const arguments apart, and hides that.
#include <map>
#include <unordered_map>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/hooks/callbacks.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/record/call.h"

namespace bufscope::agent {
namespace {

constexpr std::string_view kOption = "-cl-kernel-arg-info";
constexpr std::size_t kMaxOptions = 1 << 20;

struct ProgramFacts {
  cl_context context = nullptr;
  bool acceptsOption = false;
  bool optionAdded = false;
  bool optionsWereNull = false;
};

struct Programs : std::unordered_map<cl_program, ProgramFacts> {};
/// By device and by whether the options are null.
struct WithheldInfo : std::map<std::pair<cl_device_id, bool>, bool> {};

ProgramFacts factsOf(cl_program program) {
  const TableLock lock;
  const auto found = immortal<Programs>().find(program);
  return found != immortal<Programs>().end() ? found->second : ProgramFacts();
}

void remember(cl_program program, const ProgramFacts& facts) {
  const TableLock lock;
  immortal<Programs>()[program] = facts;
}

/// Drivers differ in what they tell without the option, so a private program is built to find out.
bool buildsWithoutInfo(const Route& route, const ProgramFacts& facts) {
  const char* source = "kernel void k(global int* a) { *a = 0; }";
  cl_program program =
      BUFSCOPE_REAL(route, clCreateProgramWithSource)(facts.context, 1, &source, nullptr, nullptr);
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
  const std::pair key(devices.front().device, facts.optionsWereNull);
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

}  // namespace

void createProgram(Call& call) {
  const WrappedCallback callback(call);
  call.forward();
  if (call.result() == 0) return;
  const auto context = call.argument<cl_context>(0);
  remember(
      call.result<cl_program>(),
      {context, call.api() == wire::Api::clCreateProgramWithSource && versionOf(context) >= 120});
}

void buildProgram(Call& call) {
  constexpr std::size_t kOptionsIndex = 3;
  const auto program = call.argument<cl_program>(0);
  const auto* given = call.argument<const char*>(kOptionsIndex);
  const auto options = given != nullptr ? readableString(given, kMaxOptions) : "";
  const bool notifies = call.argument(call.indexOf(wire::Field::Callback)) != 0;
  const WrappedCallback callback(call);

  const ProgramFacts before = factsOf(program);
  if (!before.acceptsOption) return call.forward();
  ProgramFacts facts = before;
  facts.optionsWereNull = given == nullptr;
  // Options that are compiled and linked apart would carry over to a program of the driver's
  // making.
  facts.optionAdded = call.api() == wire::Api::clBuildProgram && options &&
                      options->size() < kMaxOptions && options->find(kOption) == options->npos;
  // In front, where it cannot become the value of a trailing -D or -I.
  std::string changed(kOption);
  if (facts.optionAdded) {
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
