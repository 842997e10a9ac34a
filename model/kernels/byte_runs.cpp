#include "model/kernels/byte_runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "capture/wire/encoding.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

/// Whether its rows rise, and are few enough to go through.
bool isWalkable(const wire::Box& box) {
  constexpr std::uint64_t kFar = std::uint64_t{1} << 42;
  return !box.isHuge() &&
         std::max({box.offset, box.rowBytes, box.rowPitch, box.slicePitch}) < kFar &&
         (box.rows <= 1 || box.rowPitch >= box.rowBytes) &&
         (box.slices <= 1 || box.slicePitch >= (box.rows - 1) * box.rowPitch + box.rowBytes);
}

/// With where each row begins in the buffer, and among the box's own bytes.
template <typename Visit>
void forEachRowOf(const wire::Box& box, Visit visit) {
  if (box.bytes() == 0) return;
  std::uint64_t packed = 0;
  for (std::uint64_t slice = 0; slice < box.slices; ++slice)
    for (std::uint64_t row = 0; row < box.rows; ++row, packed += box.rowBytes)
      visit(box.offset + slice * box.slicePitch + row * box.rowPitch, packed);
}

void appendMoved(ByteRuns& out, const ByteRuns& in, std::uint64_t from, std::uint64_t to,
                 std::uint64_t size) {
  for (const ByteRuns::Run& run : in.meeting(from, from + size))
    out.append(std::max(run.begin, from) - from + to, std::min(run.end, from + size) - from + to);
}

}  // namespace

ByteRuns::ByteRuns(const wire::Box& box) {
  if (isWalkable(box))
    forEachRowOf(box, [&](std::uint64_t row, std::uint64_t) { append(row, row + box.rowBytes); });
  else
    append(box.offset, box.end());
}

void ByteRuns::append(std::uint64_t begin, std::uint64_t end) {
  if (end <= begin) return;
  if (!runs_.empty() && begin <= runs_.back().end)
    runs_.back().end = std::max(runs_.back().end, end);
  else
    runs_.push_back({begin, end});
}

void ByteRuns::add(const ByteRuns& other) {
  if (other.isEmpty()) return;
  std::vector<Run> both(runs_.size() + other.runs_.size());
  std::ranges::merge(runs_, other.runs_, both.begin(), {}, &Run::begin, &Run::begin);
  runs_.clear();
  for (const Run& run : both) append(run.begin, run.end);
}

void ByteRuns::remove(const ByteRuns& other) {
  if (other.isEmpty()) return;
  const std::span<const Run> touched = meeting(other.runs_.front().begin, other.runs_.back().end);
  if (touched.empty()) return;
  ByteRuns left;
  for (Run run : touched) {
    for (const Run& cut : other.meeting(run.begin, run.end)) {
      left.append(run.begin, cut.begin);
      run.begin = cut.end;
    }
    left.append(run.begin, run.end);
  }
  if (std::ranges::equal(left.runs_, touched)) return;
  const auto first = runs_.begin() + (touched.data() - runs_.data());
  runs_.insert(runs_.erase(first, first + std::ssize(touched)), left.runs_.begin(),
               left.runs_.end());
}

std::uint64_t ByteRuns::bytes() const {
  std::uint64_t sum = 0;
  for (const Run& run : runs_) sum += run.size();
  return sum;
}

std::span<const ByteRuns::Run> ByteRuns::meeting(std::uint64_t begin, std::uint64_t end) const {
  const auto first = std::ranges::upper_bound(runs_, begin, {}, &Run::end);
  return {first, std::ranges::lower_bound(first, runs_.end(), end, {}, &Run::begin)};
}

ByteRuns ByteRuns::within(const ByteRuns& other) const {
  if (runs_.size() < other.runs_.size()) return other.within(*this);
  ByteRuns shared;
  for (const Run& run : other.runs_) appendMoved(shared, *this, run.begin, run.begin, run.size());
  return shared;
}

std::vector<ByteRuns::Stripe> ByteRuns::stripes() const {
  std::vector<Stripe> all;
  for (const Run& run : runs_) {
    Stripe* last = all.empty() || all.back().size != run.size() ? nullptr : &all.back();
    if (last != nullptr && last->count == 1) last->pitch = run.begin - last->begin;
    if (last != nullptr && last->begin + last->count * last->pitch == run.begin)
      ++last->count;
    else
      all.push_back({run.begin, run.size()});
  }
  return all;
}

ByteRuns ByteRuns::packedFrom(const wire::Box& box) const {
  ByteRuns out;
  if (isEmpty() || !isWalkable(box)) return out;
  forEachRowOf(box, [&](std::uint64_t row, std::uint64_t packed) {
    appendMoved(out, *this, row, packed, box.rowBytes);
  });
  return out;
}

ByteRuns ByteRuns::spreadOver(const wire::Box& box) const {
  ByteRuns out;
  if (isEmpty() || !isWalkable(box)) return out;
  forEachRowOf(box, [&](std::uint64_t row, std::uint64_t packed) {
    appendMoved(out, *this, packed, row, box.rowBytes);
  });
  return out;
}

bool ByteRuns::truncate(std::size_t mostRuns, std::size_t mostStripes) {
  const std::vector<Stripe> all = stripes();
  std::size_t kept = 0;
  for (std::size_t index = 0; index < std::min(all.size(), mostStripes); ++index)
    kept += all[index].count;
  kept = std::min(kept, mostRuns);
  if (kept == runs_.size()) return false;
  runs_.resize(kept);
  return true;
}

bool ByteRuns::coarsen(std::size_t mostRuns, std::size_t mostStripes) {
  const Run hull = isEmpty() ? Run() : Run{runs_.front().begin, runs_.back().end};
  if (!truncate(mostRuns, mostStripes)) return false;
  append(isEmpty() ? hull.begin : runs_.back().end, hull.end);
  return true;
}

void ByteRuns::encodeTo(std::string& out) const {
  const std::vector<Stripe> all = stripes();
  appendNumber(out, all.size());
  std::uint64_t end = 0;
  for (const Stripe& stripe : all) {
    for (const std::uint64_t each : {stripe.begin - end, stripe.size, stripe.count, stripe.pitch})
      appendNumber(out, each);
    end = stripe.begin + (stripe.count - 1) * stripe.pitch + stripe.size;
  }
}

bool ByteRuns::decodeFrom(wire::ByteReader& in, std::size_t& runsLeft) {
  constexpr std::uint64_t kFar = std::uint64_t{1} << 32;
  std::uint64_t end = 0;
  for (std::uint64_t left = in.varint(); left > 0 && !in.failed(); --left) {
    const Stripe stripe{in.varint(), in.varint(), in.varint(), in.varint()};
    if (std::max({end, stripe.begin, stripe.size, stripe.pitch}) > kFar || stripe.count > runsLeft)
      return false;
    runsLeft -= stripe.count;
    const std::uint64_t first = end + stripe.begin;
    for (std::uint64_t index = 0; index < stripe.count; ++index)
      append(first + index * stripe.pitch, end = first + index * stripe.pitch + stripe.size);
  }
  return !in.failed();
}

std::string runsText(const ByteRuns& runs, std::uint64_t size) {
  constexpr std::size_t kMostListed = 3;
  if (runs.isEmpty()) return "nothing";
  if (runs.bytes() >= size) return "all";
  const std::span<const ByteRuns::Run> all = runs.runs();
  if (all.size() <= kMostListed) {
    std::vector<std::string> parts;
    for (const ByteRuns::Run& run : all)
      parts.push_back(run.size() == 1 ? std::to_string(run.begin)
                                      : fmt::format("{} to {}", run.begin, run.end - 1));
    return (runs.bytes() == 1 ? "byte " : "bytes ") + listText(parts);
  }
  const std::string span = fmt::format("from byte {} to {}", all.front().begin, all.back().end - 1);
  if (const auto stripes = runs.stripes(); stripes.size() == 1)
    return fmt::format("{} of every {} {}", counted(stripes[0].size, "byte"),
                       countText(stripes[0].pitch), span);
  return fmt::format("{} in {} {}", bytesText(runs.bytes()), counted(all.size(), "range"), span);
}

}  // namespace bufscope
