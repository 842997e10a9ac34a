#pragma once

#include <cerrno>
#include <cstdint>
#include <utility>

#include "capture/agent/driver/route.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {

/// One call of the program's, as its hook sees it. A hook calls forward() or answer() once.
class Call {
 public:
  Call(const Route& route, wire::Api api, std::uint64_t* arguments, std::uint32_t stack);

  const Route& route() const { return route_; }
  wire::Api api() const { return api_; }
  const wire::ApiInfo& info() const { return wire::infoOf(api_); }

  template <typename T = std::uint64_t>
  T argument(std::size_t index) const {
    return fromWord<T>(arguments_[index]);
  }
  /// What the driver gets in its place. The record keeps what the program passed.
  template <typename T>
  void replace(std::size_t index, T value) {
    arguments_[index] = toWord(value);
  }
  /// The index of the first parameter that is recorded as `field`, or the arity if none is.
  std::size_t indexOf(wire::Field field) const;

  bool blocks() const;
  std::uint32_t stack() const { return stack_; }
  /// The arguments as they are recorded. Only before begin().
  wire::Record inputs() const { return record_.view(); }

  /// Before forward() this is the CallBegin record, and after it the CallEnd.
  RecordBuilder& record() { return record_; }

  /// Writes the CallBegin early, for a hook that asks the driver about an argument and so may be
  /// the one to crash on it.
  void begin();
  void forward();
  /// The same for changed arguments, which may be refused: errors reach no context callback.
  void forwardTentatively();
  /// Forwards once more, after a hook has put back what it changed.
  void retry();
  /// Ends the call with `status`, unseen by the driver.
  void answer(std::int32_t status);
  /// Writes the CallEnd, for a hook with something to say after it.
  void finish();

  std::int32_t status() const { return status_; }
  bool succeeded() const { return status_ == 0; }
  template <typename T = std::uint64_t>
  T result() const {
    return fromWord<T>(result_);
  }
  void setResult(void* result) { result_ = toWord(result); }
  /// What errno is to be when the call returns.
  int savedErrno() const { return errno_; }

 private:
  template <typename T>
  static T fromWord(std::uint64_t word) {
    if constexpr (std::is_pointer_v<T>)
      return reinterpret_cast<T>(static_cast<std::uintptr_t>(word));
    else
      return static_cast<T>(word);
  }

  void callDriver(bool forProgram);

  const Route& route_;
  wire::Api api_;
  std::uint64_t* arguments_;
  std::uint32_t stack_;
  int errno_ = errno;
  std::int32_t status_ = 0;
  std::uint64_t result_ = 0;
  std::uint64_t endTime_ = 0;
  bool begun_ = false;
  bool finished_ = false;
  RecordBuilder record_;
};

}  // namespace bufscope::agent
