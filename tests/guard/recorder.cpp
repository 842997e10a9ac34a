// Stands in for the agent's channel.
#include "tests/guard/recorder.h"

#include <map>

#include "capture/agent/base/locks.h"
#include "capture/agent/record/channel.h"

namespace bufscope {
namespace {

struct Recorded {
  std::mutex mutex;
  std::map<std::uint64_t, std::string> modules;
  std::map<std::uint64_t, std::vector<test::RecordedFrame>> stacks;
  std::vector<std::string> remarks;
};

Recorded& recorded() { return agent::immortal<Recorded>(); }

}  // namespace

// The guards then see to forks themselves.
bool agent::isEnabled() { return false; }

void agent::connectOnce() {}

void agent::emit(const wire::Record& record) {
  using wire::Field;
  Recorded& all = recorded();
  const std::lock_guard lock(all.mutex);
  if (record.kind == wire::Kind::Remark) all.remarks.emplace_back(record.text);
  if (record.kind == wire::Kind::Module)
    all.modules[record.get(Field::Module)] = record.textParts(1)[0];
  if (record.kind != wire::Kind::Stack) return;
  for (std::size_t i = 0; const auto address = record.find(Field::Address, i); ++i)
    all.stacks[record.get(Field::Id)].push_back(
        {all.modules[*record.find(Field::Module, i)], *address});
}

std::vector<test::RecordedFrame> test::recordedStack(std::uint32_t id) {
  const std::lock_guard lock(recorded().mutex);
  return recorded().stacks[id];
}

std::vector<std::string> test::recordedRemarks() {
  const std::lock_guard lock(recorded().mutex);
  return recorded().remarks;
}

}  // namespace bufscope
