#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/data/span.h"
#include "model/database/bits.h"

// The bytes of a chunk of spans. A program repeats itself, so each span is guessed from the last
// one of the same site, and only its times and a bit are written when the guess is right.
namespace bufscope {

inline constexpr std::size_t kChunkSpans = 256;

/// What the encoder and the decoder both know of the spans so far.
struct SpanHistory {
  struct Site {
    LabelId label{};
    StackId stack{};
    std::uint8_t head = 0;  ///< Its kind, and whether it is estimated or folded.
    std::uint8_t next = 0;  ///< The site that followed it last.
    std::array<std::int8_t, 6> orders{};
    /// The step from the last call, the value or a level's step, the count, and the peak.
    std::array<std::uint64_t, 4> steady{};
  };

  std::vector<Site> sites;
  std::uint64_t call = 0;
  std::uint64_t level = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint8_t site = 0;
};

class SpanEncoder {
 public:
  /// At most kChunkSpans times.
  void add(const Span& span);
  std::size_t size() const { return size_; }
  std::string stored() const;

 private:
  std::size_t addSite(const SpanHistory::Site& wanted);

  BitWriter bits_;
  SpanHistory history_;
  std::size_t size_ = 0;
};

/// Throws Error if `stored` is damaged.
std::vector<Span> decodeChunk(std::string_view stored);

}  // namespace bufscope
