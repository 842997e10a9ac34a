#pragma once

#include "model/contents/comparison.h"

namespace bufscope {

/// A set of the bytes of a buffer.
class ByteSet {
 public:
  ByteSet() = default;
  explicit ByteSet(std::uint64_t bytes) : bytes_(bytes) {}

  /// The bytes of one number.
  void add(std::uint64_t offset, std::uint32_t size);
  bool isEmpty() const { return words_.empty(); }
  bool meets(std::uint64_t begin, std::uint64_t end) const {
    return firstIn(begin, end).has_value();
  }
  std::optional<std::uint64_t> firstIn(std::uint64_t begin, std::uint64_t end) const;

 private:
  std::uint64_t bytes_ = 0;
  std::vector<std::uint64_t> words_;
};

struct NonFinite {
  ByteSet nans;
  ByteSet infinities;
};

/// Numbers, and how many elements have one.
struct MarkedNumbers {
  ByteSet bytes;
  std::uint64_t elements = 0;
};

// Of contents that are in memory. Each throws Cancelled.
NonFinite findNonFinite(const Contents& contents, const ValueType& type,
                        const std::stop_token& stop);
/// Those whose bits differ.
MarkedNumbers findChanged(const Contents& before, const Contents& after, const ValueType& type,
                          const std::stop_token& stop);
/// Those that compare() finds.
MarkedNumbers findDiffering(const Side& left, const Side& right, const ValueType& type,
                            ComparisonOptions options);

}  // namespace bufscope
