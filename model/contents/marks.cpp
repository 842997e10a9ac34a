#include "model/contents/marks.h"

#include <algorithm>
#include <cmath>

#include "model/data/error.h"

namespace bufscope {
namespace {

constexpr std::uint64_t kWordBits = 64;

/// Visits runs of elements, by their first offset and their bytes.
template <typename Visit>
void forEachBlock(const ValueType& type, std::uint64_t bytes, const std::stop_token& stop,
                  Visit visit) {
  const std::uint64_t step = std::max<std::uint64_t>(4096 / type.size, 1) * type.size;
  const std::uint64_t end = type.offsetOf(type.countIn(bytes));
  for (std::uint64_t offset = type.start; offset < end; offset += step) {
    if (stop.stop_requested()) throw Cancelled();
    visit(offset, std::min(step, end - offset));
  }
}

}  // namespace

void ByteSet::add(std::uint64_t offset, std::uint32_t size) {
  if (words_.empty()) words_.resize(bytes_ / kWordBits + 2);
  const std::uint64_t bits = (std::uint64_t{1} << size) - 1;
  const std::uint64_t shift = offset % kWordBits;
  words_[offset / kWordBits] |= bits << shift;
  if (shift + size > kWordBits) words_[offset / kWordBits + 1] |= bits >> (kWordBits - shift);
}

std::optional<std::uint64_t> ByteSet::firstIn(std::uint64_t begin, std::uint64_t end) const {
  end = words_.empty() ? 0 : std::min(end, bytes_);
  for (; begin < end; begin += kWordBits - begin % kWordBits) {
    const std::uint64_t rest = words_[begin / kWordBits] >> begin % kWordBits;
    if (rest == 0) continue;
    begin += std::countr_zero(rest);
    break;
  }
  return begin < end ? std::optional(begin) : std::nullopt;
}

NonFinite findNonFinite(const Contents& contents, const ValueType& type,
                        const std::stop_token& stop) {
  NonFinite found{ByteSet(contents.size()), ByteSet(contents.size())};
  const char* bytes = contents.bytes().data();
  for (const Component& component : type.components) {
    if (!component.isFloat()) continue;
    forEachBlock(type, contents.size(), stop, [&](std::uint64_t offset, std::uint64_t size) {
      for (std::uint64_t at = offset; at < offset + size; at += type.size)
        if (const double value = component.valueIn(bytes + at); !std::isfinite(value))
          (std::isnan(value) ? found.nans : found.infinities)
              .add(at + component.offset, component.bytes);
    });
  }
  return found;
}

MarkedNumbers findChanged(const Contents& before, const Contents& after, const ValueType& type,
                          const std::stop_token& stop) {
  const std::uint64_t bytes = std::min(before.size(), after.size());
  MarkedNumbers changed{ByteSet(bytes)};
  const char* old = before.bytes().data();
  const char* now = after.bytes().data();
  forEachBlock(type, bytes, stop, [&](std::uint64_t offset, std::uint64_t size) {
    if (std::memcmp(old + offset, now + offset, size) == 0) return;
    for (std::uint64_t at = offset; at < offset + size; at += type.size) {
      bool differs = false;
      for (const Component& component : type.components) {
        if (component.bitsIn(old + at) == component.bitsIn(now + at)) continue;
        changed.bytes.add(at + component.offset, component.bytes);
        differs = true;
      }
      changed.elements += differs ? 1 : 0;
    }
  });
  return changed;
}

MarkedNumbers findDiffering(const Side& left, const Side& right, const ValueType& type,
                            ComparisonOptions options) {
  MarkedNumbers differing{ByteSet(std::min(left.values.size(), right.values.size()))};
  options.onDifference = [&](const Difference& pair) {
    const Component& component = type.components[pair.component];
    differing.bytes.add(type.offsetOf(pair.index) + component.offset, component.bytes);
  };
  differing.elements = compare(type, left, right, options).differing;
  return differing;
}

}  // namespace bufscope
