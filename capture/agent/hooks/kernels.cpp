// Records what kernels are called, what they may do to their arguments, and what those are set to.
#include <algorithm>

#include "capture/agent/base/readable.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/memory/kernel_arguments.h"
#include "capture/agent/record/arguments.h"
#include "capture/agent/record/call.h"
#include "capture/agent/record/record_builder.h"
#include "capture/wire/allocations.h"

namespace bufscope::agent {
namespace {

using wire::ArgumentUse;
using wire::Field;

ArgumentUse useOf(decltype(&clGetKernelArgInfo) getInfo, cl_kernel kernel, cl_uint index,
                  std::string_view type) {
  const auto space = query<cl_uint>(getInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto access = query<cl_uint>(getInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto qualifiers = query<cl_ulong>(getInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  if (!space || !access || !qualifiers) return ArgumentUse::Unknown;

  // Only images and pipes have an access qualifier, though some drivers report one for all.
  const bool isPointer = type.find('*') != std::string::npos;
  const bool isImage = !isPointer && type.find("image") != std::string::npos;
  if (isImage || (*qualifiers & CL_KERNEL_ARG_TYPE_PIPE) != 0) {
    if (*access == CL_KERNEL_ARG_ACCESS_READ_ONLY) return ArgumentUse::Reads;
    return *access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? ArgumentUse::Writes : ArgumentUse::MayWrite;
  }
  if (*space == CL_KERNEL_ARG_ADDRESS_CONSTANT) return ArgumentUse::Reads;
  if (*space != CL_KERNEL_ARG_ADDRESS_GLOBAL) return ArgumentUse::NotMemory;
  return (*qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 ? ArgumentUse::Reads : ArgumentUse::MayWrite;
}

void describe(const Route& route, cl_kernel kernel) {
  const auto getInfo = BUFSCOPE_REAL(route, clGetKernelInfo);
  const auto context = query<cl_context>(getInfo, kernel, CL_KERNEL_CONTEXT);
  // An older driver's dispatch table ends before this function.
  const auto getArgumentInfo =
      context && versionOf(*context) >= 120 ? BUFSCOPE_REAL(route, clGetKernelArgInfo) : nullptr;

  std::vector<ArgumentUse> uses;
  RecordBuilder record;
  record.add(Field::Kernel, kernel);
  std::string names = queryText(getInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  const cl_uint count = query<cl_uint>(getInfo, kernel, CL_KERNEL_NUM_ARGS).value_or(0);
  const BuildId build =
      buildOf(query<cl_program>(getInfo, kernel, CL_KERNEL_PROGRAM).value_or(nullptr));
  record.add(Field::Build, build);
  record.add(Field::Count, count);
  std::string types;
  for (cl_uint index = 0; index < count; ++index) {
    const std::string type = queryText(getArgumentInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    const ArgumentUse use = useOf(getArgumentInfo, kernel, index, type);
    if (use == ArgumentUse::Unknown) break;
    record.add(Field::ArgumentUse, uses.emplace_back(use));
    names += '\0' + queryText(getArgumentInfo, kernel, index, CL_KERNEL_ARG_NAME);
    types += '\0' + type;
  }
  names += types;
  record.setText(names);
  record.emit(wire::Kind::Kernel);
  declareKernel(kernel, std::string_view(names).substr(0, names.find('\0')), build, uses);
}

}  // namespace

void createKernel(Call& call) {
  call.forward();
  call.finish();
  if (call.result() == 0) return;
  // A clone is described by its original.
  if (call.api() == wire::Api::clCloneKernel)
    copyKernel(call.argument<cl_kernel>(0), call.result<cl_kernel>());
  else
    describe(call.route(), call.result<cl_kernel>());
}

void createAllKernels(Call& call) {
  cl_uint ownCount = 0;
  if (call.argument(3) == 0 && call.argument(2) != 0) call.replace(3, &ownCount);
  call.forward();
  if (!call.succeeded() || call.argument(2) == 0) return;
  const std::span kernels(call.argument<cl_kernel*>(2),
                          std::min(*call.argument<cl_uint*>(3), call.argument<cl_uint>(1)));
  for (cl_kernel kernel : kernels) call.record().add(Field::Kernel, kernel);
  call.finish();
  for (cl_kernel kernel : kernels) describe(call.route(), kernel);
}

void setExecInfo(Call& call) {
  const auto name = call.argument<cl_uint>(1);
  const auto size = call.argument<std::size_t>(2);
  const auto* value = call.argument<const char*>(3);
  if (wire::isPointerList(name))
    recordList(Field::Pointer, value, size / sizeof(void*), call.record());
  else if (size == sizeof(cl_bool))
    call.record().add(Field::Value, readValue<cl_bool>(value).value_or(0));
  call.forward();
}

void setKernelArgument(Call& call) {
  // Whether it is a handle or a number of the same size is for the tracker to say.
  const auto* bytes = call.argument<const char*>(3);
  std::optional<cl_mem> value;
  if (call.argument(2) == sizeof(cl_mem) && isArgumentReadable(bytes, sizeof(cl_mem))) {
    std::memcpy(static_cast<void*>(&value.emplace()), bytes, sizeof(cl_mem));
    call.record().add(Field::Value, *value);
  }
  call.forward();
  if (!call.succeeded()) return;
  bindArgument(call.argument<cl_kernel>(0), call.argument<cl_uint>(1), value.value_or(nullptr));
  // The driver has just copied these bytes, so they can be read.
  bindValue(call.argument<cl_kernel>(0), call.argument<cl_uint>(1), call.argument<std::size_t>(2),
            bytes);
  const std::size_t size = std::min(call.argument<std::size_t>(2), wire::kMaxArgumentBytes);
  for (std::size_t done = 0; !value && bytes != nullptr && done < size; done += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + done, std::min(sizeof word, size - done));
    call.record().add(Field::Bytes, word);
  }
}

}  // namespace bufscope::agent
