#include "capture/agent/record/call.h"

#include "capture/agent/base/readable.h"
#include "capture/agent/record/arguments.h"

namespace bufscope::agent {

using wire::Field;

Call::Call(const Route& route, wire::Api api, std::uint64_t* arguments, std::uint32_t stack)
    : route_(route), api_(api), arguments_(arguments), stack_(stack) {
  recordArguments(info(), arguments, record_);
}

std::size_t Call::indexOf(Field field) const {
  const auto parameters = info().parameters();
  std::size_t index = 0;
  while (index < parameters.size() && parameters[index].field != field) ++index;
  return index;
}

bool Call::blocks() const {
  const std::size_t index = indexOf(Field::Blocking);
  return index < info().arity && argument(index) != 0;
}

void Call::callDriver(bool forProgram) {
  const wire::ApiInfo& api = info();
  const bool hasStatusOut =
      api.arity > 0 && api.parameterSlots[api.arity - 1].shape == wire::Shape::StatusOut;
  std::uint64_t* statusOut = hasStatusOut ? &arguments_[api.arity - 1] : nullptr;
  const bool borrowed = hasStatusOut && *statusOut == 0;
  status_ = 0;
  if (borrowed) *statusOut = toWord(&status_);

  ThreadState& thread = threadState();
  thread.forwarding = forProgram;
  errno = errno_;
  result_ = invoke(api_, route_.function(api_), arguments_);
  errno_ = errno;
  thread.forwarding = false;
  endTime_ = thread.clock.now();

  if (borrowed)
    *statusOut = 0;
  else if (hasStatusOut)
    status_ = readValue<std::int32_t>(fromWord<void*>(*statusOut)).value_or(0);
  else if (api.result.field == Field::Status)
    status_ = static_cast<std::int32_t>(result_);
}

void Call::begin() {
  if (!std::exchange(begun_, true)) record_.emit(wire::Kind::CallBegin, api_, stack_);
}

void Call::forward() {
  begin();
  callDriver(true);
}

void Call::forwardTentatively() {
  begin();
  callDriver(false);
}

void Call::retry() { callDriver(true); }

void Call::answer(std::int32_t status) {
  begin();
  endTime_ = wire::now();
  status_ = status;
  result_ = static_cast<std::uint32_t>(status);
}

void Call::finish() {
  if (std::exchange(finished_, true)) return;
  if (status_ != 0) record_.add(Field::Status, static_cast<std::uint32_t>(status_));
  const Field returned = info().result.field;
  if (returned != Field::Status && returned != Field::None) record_.add(returned, result_);
  record_.emitAt(endTime_, wire::Kind::CallEnd);
}

}  // namespace bufscope::agent
