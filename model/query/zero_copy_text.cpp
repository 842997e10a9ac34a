#include "model/query/zero_copy_text.h"

#include <fmt/format.h>

#include "model/data/wording.h"

namespace bufscope {
namespace {

/// CL_MEM_USE_HOST_PTR and CL_MEM_ALLOC_HOST_PTR.
constexpr std::uint64_t kHostPointerFlags = 0x18;

}  // namespace

bool isHostShared(const BufferInfo& buffer) {
  const bool asks = (buffer.flags & kHostPointerFlags) != 0 || buffer.kind == BufferKind::Import ||
                    buffer.grain == Grain::Fine || buffer.grain == Grain::Host;
  return buffer.maps > 0 || (asks && buffer.parent == BufferId{});
}

std::string verdictText(const ZeroCopy& answer) {
  std::string text = fmt::format("Zero-copy: {}", nameOf(answer.verdict));
  if (answer.evidence) text += fmt::format(" ({})", nameOf(*answer.evidence));
  text += ". " + answer.reason;
  if (answer.copiedBytes > 0) text += fmt::format(" Copied: {}.", copiesText(answer));
  return text;
}

void ZeroCopyTally::add(const BufferInfo& buffer) {
  if (!isHostShared(buffer)) return;
  const ZeroCopy& answer = buffer.zeroCopy;
  ++shared_;
  aliased_ += answer.verdict == Verdict::Yes ? 1 : 0;
  copied_ += answer.verdict == Verdict::No ? 1 : 0;
  inferred_ += answer.evidence == Evidence::Inferred ? 1 : 0;
  copies_ += answer;
}

std::string ZeroCopyTally::sentence(const Summary& summary) const {
  if (shared_ == 0) return {};
  if (summary.droppedBuffers == 0) return answer(summary);
  return fmt::format("{} That leaves out {} that --max-size dropped.", answer(summary),
                     counted(summary.droppedBuffers, "buffer"));
}

std::string ZeroCopyTally::answer(const Summary& summary) const {
  const auto some = [this](std::uint64_t count) {
    if (shared_ == 1) return std::string("the one buffer that the host shares");
    if (shared_ == 2 && count == 2) return std::string("both buffers that the host shares");
    return fmt::format("{} {} buffers that the host shares",
                       count == shared_ ? "all" : countText(count) + " of the", countText(shared_));
  };
  const std::uint64_t judged = aliased_ + copied_;
  if (judged == 0)
    return summary.finished ? fmt::format("Zero-copy: unknown for {}.", some(shared_))
                            : "Zero-copy: not known until the device has been probed.";

  const std::string evidence = inferred_ == 0 ? "measured"
                               : inferred_ == judged
                                   ? "inferred"
                                   : fmt::format("inferred for {}", countText(inferred_));
  const std::string rest =
      judged == shared_ ? "" : fmt::format("; unknown for {}", countText(shared_ - judged));
  if (copied_ == 0)
    return fmt::format("Zero-copy: yes for {} ({}){}.", some(aliased_), evidence, rest);
  const std::string amount = copies_.copiedBytes == 0 ? "" : ", " + copiesText(copies_);
  if (summary.emulated)
    return fmt::format("Zero-copy: no. The emulation copies {}{}{}.", some(copied_), amount, rest);
  return fmt::format("Zero-copy: no. The driver copies {} ({}){}{}.", some(copied_), evidence,
                     amount, rest);
}

}  // namespace bufscope
