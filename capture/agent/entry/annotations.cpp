// The other end of bufscope.h.
#include "capture/agent/entry/linkage.h"
#include "capture/agent/locks.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/readable.h"
#include "capture/agent/record/record_builder.h"

namespace {

enum Annotation { kName = 1, kFrame = 2 };
constexpr std::size_t kMaxName = 200;

}  // namespace

BUFSCOPE_EXPORT void bufscope_annotate(int what, const void* object, const char* text) {
  using namespace bufscope;
  if (!agent::isEnabled()) return;
  const agent::Unnoticed unnoticed;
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
