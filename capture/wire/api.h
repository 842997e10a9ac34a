#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "capture/wire/api_table.h"
#include "capture/wire/parameters.h"

namespace bufscope::wire {

enum class Api : std::uint16_t {
#define BUFSCOPE_API_ID(id, name, ...) name = id,
  BUFSCOPE_API_TABLE(BUFSCOPE_API_ID) BUFSCOPE_OFFLOAD_TABLE(BUFSCOPE_API_ID)
#undef BUFSCOPE_API_ID
  /// An extension function that is not in the table. Its text is its name. With a Count,
  /// the entries of whatever lists it seemed to be given are its Waits.
  Opaque = 255,
};

inline constexpr std::size_t kApiLimit = 256;
/// The ICD dispatch table of OpenCL 3.0.
inline constexpr std::size_t kDispatchSlots = 149;
inline constexpr std::size_t kMaxParameters = 16;

/// What a call does, as far as the tracker cares.
enum class Action : std::uint8_t {
  Opaque,
  Other,
  Query,
  Create,
  CreateShared,  ///< From an object of GL or EGL.
  Retain,
  Release,
  SetArgument,
  SetUserEvent,
  Flush,
  Finish,
  Wait,
  RecordTransfer,  ///< Into a command buffer.
  RecordLaunch,
  Allocate,  ///< Memory that has an address and no handle.
  Free,
  SetExecInfo,
  Offload,  ///< A call of OpenMP or HSA.
  // These enqueue a command.
  Transfer,  ///< A read, write, copy or fill.
  Map,
  Unmap,
  Launch,
  Migrate,
  Acquire,
  HandBack,  ///< The counterpart of Acquire.
  Marker,
  Barrier,
  Replay,  ///< A command buffer.
  QueuedFree,
  OtherCommand,
};

constexpr bool enqueues(Action action) { return action >= Action::Transfer; }
constexpr bool creates(Action action) {
  return action == Action::Create || action == Action::CreateShared || action == Action::Allocate;
}

struct ApiInfo {
  const char* name = nullptr;  ///< Null for an id that is not in the table.
  Action action = Action::Opaque;
  Parameter result;
  std::size_t arity = 0;
  bool byPointer = false;  ///< A command that names its memory by address.
  std::array<Parameter, kMaxParameters> parameterSlots{};

  constexpr std::span<const Parameter> parameters() const { return {parameterSlots.data(), arity}; }
};

inline constexpr std::array<ApiInfo, kApiLimit> kApis = [] {
  using namespace parameters;
  std::array<ApiInfo, kApiLimit> apis{};
  const auto describe = [&apis](std::size_t id, const char* name, Action action, Parameter result,
                                std::initializer_list<Parameter> list) {
    apis[id] = {name, action, result};
    bool hasPointer = false;
    bool hasObject = false;
    for (const Parameter& parameter : list) {
      apis[id].parameterSlots[apis[id].arity++] = parameter;
      hasPointer |= parameter.field == Field::Pointer;
      hasObject |= parameter.field == Field::Memory || parameter.field == Field::Source ||
                   parameter.field == Field::Destination;
    }
    apis[id].byPointer = enqueues(action) && hasPointer && !hasObject;
  };
#define BUFSCOPE_API_INFO(id, name, action, result, ...) \
  describe(id, #name, Action::action, result, {__VA_ARGS__});
  BUFSCOPE_API_TABLE(BUFSCOPE_API_INFO)
#undef BUFSCOPE_API_INFO
#define BUFSCOPE_OFFLOAD_INFO(id, name) describe(id, #name, Action::Offload, Nothing, {});
  BUFSCOPE_OFFLOAD_TABLE(BUFSCOPE_OFFLOAD_INFO)
#undef BUFSCOPE_OFFLOAD_INFO
  return apis;
}();

constexpr std::size_t indexOf(Api api) { return static_cast<std::size_t>(api); }

/// An id from a later version reads as Api::Opaque.
constexpr const ApiInfo& infoOf(Api api) {
  return kApis[indexOf(api) < kApiLimit ? indexOf(api) : indexOf(Api::Opaque)];
}

/// From OpenCL 2.1, a launch of no work-items succeeds and runs nothing.
inline bool launchesNothing(Api api, const Record& inputs) {
  if (api != Api::clEnqueueNDRangeKernel || inputs.has(Field::Unreadable)) return false;
  bool isEmpty = !inputs.has(Field::WorkSize);
  inputs.forEach(Field::WorkSize, [&isEmpty](std::uint64_t size) { isEmpty |= size == 0; });
  return isEmpty;
}

std::optional<Api> findApi(std::string_view name);

}  // namespace bufscope::wire
