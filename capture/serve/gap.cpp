#include "capture/serve/gap.h"

#include <algorithm>
#include <array>

#include "capture/wire/stream_format.h"

namespace bufscope::serve {
namespace {

using wire::Field;
using wire::Kind;

/// How large what is kept may have grown for a record of this kind to be added.
std::size_t allowanceFor(Kind kind) {
  switch (kind) {
    case Kind::RunStart:
    case Kind::RunEnd:
    case Kind::Interrupt:
    case Kind::Failure:
    case Kind::Probe:
      return wire::kMaxFrameBytes / 4 * 3;
    case Kind::ProcessStart:
    case Kind::ProcessEnd:
    case Kind::Module:
    case Kind::Device:
    case Kind::Fork:
    case Kind::Unseen:
    case Kind::Remark:
    case Kind::ScriptRemark:
      return wire::kMaxFrameBytes / 2;
    case Kind::Thread:
    case Kind::Stack:
    case Kind::ScriptLine:
      return wire::kMaxFrameBytes / 4;
    default:
      return 0;
  }
}

}  // namespace

void Gap::addLoss(std::uint32_t process, const Lost& lost) {
  const std::array fields{Field::Count, Field::Since};
  const std::array values{lost.records, lost.since};
  kept_.add({.kind = Kind::Loss,
             .process = process,
             .time = lastTime_,
             .fields = fields,
             .values = values});
}

void Gap::add(const wire::Record& record) {
  lastTime_ = std::max(lastTime_, record.time);
  lostOutput_ |= record.kind == Kind::Output;
  if (kept_.size() < allowanceFor(record.kind)) {
    // Or what the process had released meanwhile would be judged as leaked.
    if (record.kind == Kind::ProcessEnd)
      if (const auto lost = lost_.extract(record.process)) addLoss(record.process, lost.mapped());
    kept_.add(record);
  } else if (record.process != 0) {
    Lost& lost = lost_.try_emplace(record.process, Lost{.since = record.time}).first->second;
    lost.records += record.kind == Kind::Loss ? record.get(Field::Count) : 1;
  }
}

std::string Gap::close() {
  for (const auto& [process, lost] : lost_) addLoss(process, lost);
  std::string remark = "The link was down or slow for longer than the board's spool lasts";
  remark += lostOutput_ ? ", and some of the program's output is missing too." : ".";
  remark += " Objects made or released meanwhile may be drawn wrongly. --spool-limit allows more.";
  if (!lost_.empty() || kept_.size() > 0 || lostOutput_)
    kept_.add({.kind = Kind::Remark, .time = lastTime_, .text = remark});
  return kept_.take();
}

}  // namespace bufscope::serve
