#include "capture/agent/memory/memory_lock.h"

#include "capture/agent/base/locks.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/record/call.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {
namespace {

constinit MemoryLock* holder = nullptr;

}  // namespace

MemoryLock::MemoryLock(Call* call) : call_(call) {
  threadState().holdsMemoryLock = true;
  memoryMutex.lock();
  holder = this;
}

MemoryLock::~MemoryLock() {
  memoryMutex.unlock();
  threadState().holdsMemoryLock = false;
  if (facts_.empty()) return;
  if (call_ != nullptr) call_->begin();
  RecordBuilder record;
  for (const wire::Fact& fact : facts_) {
    record.add(wire::Field::Type, fact.kind);
    for (const auto& [field, member] : wire::kFactFields)
      if (fact.*member != 0) record.add(field, fact.*member);
    record.emit(wire::Kind::Fact);
  }
}

bool MemoryLock::isHeldByThisThread() { return threadState().holdsMemoryLock; }

void tell(const wire::Fact& fact) { holder->facts_.push_back(fact); }

}  // namespace bufscope::agent
