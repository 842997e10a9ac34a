#include "model/database/step_chunk.h"

#include <algorithm>

#include "capture/wire/varint.h"
#include "model/database/packed.h"

namespace bufscope {
namespace {

constexpr std::size_t kMaxStepBytes = 1 + 6 * wire::kMaxVarint;

}  // namespace

void StepChunk::add(CallId event, const EventStep& step) {
  firstEvent = size_++ == 0 ? event : std::min(firstEvent, event);
  lastEvent = std::max(lastEvent, event);
  ends = std::max(ends, step.time);
  std::array<char, kMaxStepBytes> encoded;
  char* out = encoded.data();
  *out++ = static_cast<char>(step.role);
  out = wire::putDelta(out, number(event), previous_[0]);
  out = wire::putVarint(out, number(step.call) - number(event));
  out = wire::putVarint(out, number(step.label));
  out = wire::putVarint(out, number(step.stack));
  out = wire::putVarint(out, number(step.thread));
  out = wire::putDelta(out, step.time, previous_[1]);
  bytes_.append(encoded.data(), out - encoded.data());
}

std::string StepChunk::stored() const { return packBlob(bytes_); }

void readSteps(std::string_view stored, CallId event, std::vector<EventStep>& steps) {
  constexpr std::uint64_t kLatestStep = std::uint64_t{1} << 62;
  std::array<char, StepChunk::kSteps * kMaxStepBytes> room;
  std::array<std::uint64_t, 2> previous{};
  for (wire::ByteReader reader(unpackBlob(stored, room)); !reader.atEnd();) {
    EventStep step{std::min(static_cast<EventRole>(reader.byte()), EventRole::Set)};
    const std::uint64_t owner = reader.delta(previous[0]);
    step.call = static_cast<CallId>(owner + reader.varint());
    step.label = static_cast<LabelId>(reader.varint());
    step.stack = static_cast<StackId>(reader.varint());
    step.thread = static_cast<ThreadId>(reader.varint());
    const std::uint64_t time = reader.delta(previous[1]);
    if (reader.failed() || time >= kLatestStep) refuseDamagedBlob();
    step.time = static_cast<Time>(time);
    if (owner == number(event)) steps.push_back(step);
  }
}

}  // namespace bufscope
