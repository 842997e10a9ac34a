#include "tests/model/script.h"

#include <algorithm>

namespace bufscope::test {

using wire::Api;
using wire::Field;
using wire::Kind;

Script::Script(Observer* observer, Observer* another) {
  for (const RuleKind& kind : allRules())
    rules_.push_back(kind.make(kind, findings_, tracker_.observers()));
  for (Observer* each : {observer, another})
    if (each != nullptr) tracker_.observers().subscribe(*each, Observers::Role::Recorder);
  record(Kind::ProcessStart);
}

void Script::record(Kind kind, const Fields& fields, std::uint16_t code) {
  std::vector<Field> names;
  std::vector<std::uint64_t> values;
  for (const auto& [name, value] : fields) {
    names.push_back(name);
    values.push_back(value);
  }
  if (kind == Kind::CallBegin || kind == Kind::CallbackBegin) ++calls_;
  const std::string said = kind == Kind::Stack ? "" : std::exchange(text, "");
  tracker_.feed({kind, code, 1, thread, stack_, time_ += 1000, names, values, said});
}

CallId Script::begin(Api api, const Fields& inputs) {
  stack_ = site != 0 ? site : 1000 + static_cast<std::uint32_t>(calls_);
  record(Kind::Stack, {{Field::Id, stack_}, {Field::Module, 0}, {Field::Address, stack_}});
  record(Kind::CallBegin, inputs, static_cast<std::uint16_t>(api));
  return CallId{calls_};
}

CallId Script::call(Api api, const Fields& inputs, const Fields& outputs) {
  const CallId id = begin(api, inputs);
  end(outputs);
  return id;
}

std::uint64_t Script::queue(bool outOfOrder) {
  const std::uint64_t handle = newHandle();
  call(Api::clCreateCommandQueue,
       {{Field::Flags, outOfOrder ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0}},
       {{Field::Queue, handle}});
  return handle;
}

std::uint64_t Script::buffer(std::uint64_t bytes) {
  const std::uint64_t handle = newHandle();
  call(Api::clCreateBuffer, {{Field::Flags, CL_MEM_COPY_HOST_PTR}, {Field::Size, bytes}},
       {{Field::Memory, handle}});
  return handle;
}

std::vector<Finding> Script::finish() {
  record(Kind::OrderlyExit);
  record(Kind::ProcessEnd);
  record(Kind::RunEnd, {{Field::ExitCode, 0}});
  tracker_.finish();
  findings_.reconsider({tracker_.now(), true});
  std::vector<Finding> faults;
  for (const auto& [line, groups] : findings_.takeChanged())
    for (const GroupedFinding& group : groups)
      (group.finding.severity != Severity::Note ? faults : notes).push_back(group.finding);
  for (auto* list : {&faults, &notes}) std::ranges::sort(*list, {}, &Finding::id);
  return faults;
}

std::vector<std::string> Script::faults() {
  std::vector<std::string> rules;
  for (const Finding& finding : finish()) rules.push_back(finding.rule);
  return rules;
}

}  // namespace bufscope::test
