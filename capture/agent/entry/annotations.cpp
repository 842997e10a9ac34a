// The other end of bufscope.h.
#include "capture/agent/base/interpose.h"
#include "capture/agent/base/linking.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"

namespace {

enum Annotation { kName = 1, kFrame = 2 };
constexpr std::size_t kMaxName = 200;

}  // namespace

BUFSCOPE_EXPORT void bufscope_annotate(int what, const void* object, const char* text) {
  using namespace bufscope;
  if (!agent::isEnabled()) return;
  const agent::SyscallScope syscalls;
  agent::prepareThread(agent::threadState());
  agent::RecordBuilder record;
  if (what == kName) {
    record.add(wire::Field::Memory, object);
    record.setText(agent::readableString(text, kMaxName).value_or(""));
    record.emit(wire::Kind::Name);
  } else if (what == kFrame) {
    record.emit(wire::Kind::FrameMark);
  }
}
