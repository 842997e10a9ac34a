#include "model/simulator/shadow.h"

namespace bufscope::simulator {

Shadow::Shadow(std::uint64_t size, std::uint64_t& room)
    : pages_(size / kPageBytes + 1), room_(&room) {}

template <typename T>
T& Shadow::made(std::unique_ptr<T>& pointer) {
  if (!pointer) {
    pointer = std::make_unique<T>();
    *room_ += sizeof(T);
  }
  return *pointer;
}

void Shadow::addUndefined(const UndefinedBytes& set, std::uint64_t offset, Label label) {
  using enum UndefinedBytes::Kind;
  sources_.push_back(
      {&set.bytes, offset, set.kind == Derived ? label | kDerived : label, set.kind == Padding});
}

Label Shadow::labelOld(std::uint64_t offset, llvm::MutableArrayRef<Label> labels) {
  const std::uint64_t end = offset + labels.size();
  Label found = 0;
  Label padding = 0;
  for (const Source& source : sources_) {
    if (end <= source.offset) continue;
    for (const ByteRuns::Run& run :
         source.bytes->meeting(offset - std::min(offset, source.offset), end - source.offset)) {
      for (std::uint64_t at = std::max(run.begin + source.offset, offset);
           at < std::min(run.end + source.offset, end); ++at) {
        if ((pageAt(at).flags[at % kPageBytes] & kWritten) != 0) continue;
        labels[at - offset] |= source.label;
        found |= source.label;
      }
    }
    if (source.isPadding) padding |= source.label;
  }
  if (found != 0 && llvm::count(labels, 0) == 0)
    for (Label& label : labels)
      label |= (label & kAnySet & ~padding) != 0 ? kAlone | kDerived : kAlone;
  return found & kAnySet;
}

Label Shadow::load(std::uint64_t offset, std::size_t size, Labels& into) {
  const std::size_t first = into.size();
  into.resize(first + size);
  for (std::uint64_t at = offset; at < offset + size; ++at) {
    Page& page = pageAt(at);
    std::uint8_t& flags = page.flags[at % kPageBytes];
    if ((flags & kWritten) == 0) flags |= kRead;
    if (page.labels) into[first + at - offset] = (*page.labels)[at % kPageBytes];
  }
  return sources_.empty() ? 0 : labelOld(offset, {&into[first], size});
}

void Shadow::store(std::uint64_t offset, std::size_t size, llvm::ArrayRef<Label> labels) {
  for (std::uint64_t at = offset; at < offset + size; ++at) {
    Page& page = pageAt(at);
    page.flags[at % kPageBytes] |= kWritten;
    const Label label = labels.empty() ? 0 : labels[at - offset];
    if (label != 0 || page.labels) made(page.labels)[at % kPageBytes] = label;
    hasLabels_ |= label != 0;
  }
}

RaceCell& Shadow::cellAt(std::uint64_t offset) {
  return made(pageAt(offset).cells)[offset % kPageBytes];
}

void Shadow::forgetLabels() {
  if (!std::exchange(hasLabels_, false)) return;
  for (const auto& page : pages_)
    if (page && page->labels) page->labels->fill(0);
}

template <typename Test>
ByteRuns Shadow::collect(std::uint64_t offset, std::uint64_t size, Test test) const {
  ByteRuns runs;
  for (std::uint64_t at = offset; at < offset + size;) {
    const Page* page = pages_[at / kPageBytes].get();
    const std::uint64_t end = std::min((at / kPageBytes + 1) * kPageBytes, offset + size);
    while (page != nullptr && at < end) {
      const std::uint64_t begin = at;
      while (at < end && test(*page, at % kPageBytes)) ++at;
      if (at > begin) runs.append(begin - offset, at - offset);
      ++at;
    }
    at = end;
  }
  return runs;
}

ByteRuns Shadow::readIn(std::uint64_t offset, std::uint64_t size) const {
  return collect(offset, size,
                 [](const Page& page, std::size_t at) { return (page.flags[at] & kRead) != 0; });
}

ByteRuns Shadow::writtenIn(std::uint64_t offset, std::uint64_t size) const {
  return collect(offset, size,
                 [](const Page& page, std::size_t at) { return (page.flags[at] & kWritten) != 0; });
}

ByteRuns Shadow::labelledIn(std::uint64_t offset, std::uint64_t size, Label mask,
                            Label wanted) const {
  if (!hasLabels_) return {};
  return collect(offset, size, [=](const Page& page, std::size_t at) {
    return page.labels && ((*page.labels)[at] & mask) == wanted;
  });
}

}  // namespace bufscope::simulator
