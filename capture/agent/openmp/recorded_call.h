#pragma once

#include <array>

#include "capture/agent/base/linkage.h"
#include "capture/wire/api.h"

/// Defines `name` in libgomp's version, and not as the default. So only code that was linked to a
/// runtime gets it: a weak reference or dlsym finds what it would have found without bufscope.
#define BUFSCOPE_WRAPS(Result, name, version, ...)          \
  __asm__(".symver wrapped_" #name ", " #name "@" version); \
  BUFSCOPE_EXPORT Result wrapped_##name(__VA_ARGS__)

namespace bufscope::openmp {

/// Where a wrapper was called from.
struct Origin {
  const void* returnAddress;
  const void* stackPointer;
};
#define BUFSCOPE_ORIGIN() \
  (::bufscope::openmp::Origin{__builtin_return_address(0), __builtin_dwarf_cfa()})

/// One call: add its inputs, begin(), forward it, and add its outputs. It ends with this object.
class RecordedCall {
 public:
  RecordedCall() = default;
  RecordedCall(const RecordedCall&) = delete;
  ~RecordedCall() {
    if (recorded_) bufscope_end_call(take({}));
  }

  /// Values past the room are dropped, and the last then says so.
  void add(wire::Field field, std::uint64_t value) {
    if (count_ == kRoom) return;
    fields_[count_] = count_ + 1 < kRoom ? field : wire::Field::Unreadable;
    values_[count_++] = value;
  }
  void add(wire::Field field, const void* pointer) {
    add(field, reinterpret_cast<std::uintptr_t>(pointer));
  }

  void begin(wire::Api api, Origin origin) {
    recorded_ = bufscope_begin_call(take(api), origin.returnAddress, origin.stackPointer);
  }

 private:
  static constexpr std::size_t kRoom = 130;

  wire::Record take(wire::Api api) {
    const std::size_t count = count_;
    count_ = 0;
    return {.code = static_cast<std::uint16_t>(api),
            .fields = {fields_.data(), count},
            .values = {values_.data(), count}};
  }

  std::array<wire::Field, kRoom> fields_;
  std::array<std::uint64_t, kRoom> values_;
  std::size_t count_ = 0;
  bool recorded_ = false;
};

}  // namespace bufscope::openmp
