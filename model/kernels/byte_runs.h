#pragma once

#include <span>
#include <string>
#include <vector>

#include "capture/wire/operands.h"
#include "capture/wire/varint.h"

namespace bufscope {

/// A set of offsets in a buffer.
class ByteRuns {
 public:
  struct Run {
    bool operator==(const Run&) const = default;
    std::uint64_t size() const { return end - begin; }

    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };
  /// Runs of one size, evenly spaced.
  struct Stripe {
    std::uint64_t begin = 0;
    std::uint64_t size = 0;
    std::uint64_t count = 1;
    std::uint64_t pitch = 0;
  };

  ByteRuns() = default;
  /// A huge rectangle counts with the gaps between its rows.
  explicit ByteRuns(const wire::Box& box);
  bool operator==(const ByteRuns&) const = default;

  /// It must not begin before the last run does.
  void append(std::uint64_t begin, std::uint64_t end);
  void add(const ByteRuns& other);
  void remove(const ByteRuns& other);

  bool isEmpty() const { return runs_.empty(); }
  std::uint64_t bytes() const;
  std::span<const Run> runs() const { return runs_; }
  /// Those that reach into the range, whole.
  std::span<const Run> meeting(std::uint64_t begin, std::uint64_t end) const;
  ByteRuns within(const ByteRuns& other) const;
  std::vector<Stripe> stripes() const;

  /// Its part in the box, counted as if the box's rows lay end to end from 0.
  ByteRuns packedFrom(const wire::Box& box) const;
  /// The reverse.
  ByteRuns spreadOver(const wire::Box& box) const;

  /// Drops its last runs, so that at most this many runs and stripes are left. False if none went.
  bool truncate(std::size_t mostRuns, std::size_t mostStripes);
  /// Likewise, but one run then covers all that went.
  bool coarsen(std::size_t mostRuns, std::size_t mostStripes);

  void encodeTo(std::string& out) const;
  /// False if it is damaged, or has more runs than are left, which it counts down.
  bool decodeFrom(wire::ByteReader& in, std::size_t& runsLeft);

 private:
  std::vector<Run> runs_;
};

/// "bytes 0 to 99 and 200 to 299", "all", "nothing", or "640 bytes of every 704, from byte 0".
std::string runsText(const ByteRuns& runs, std::uint64_t size);

}  // namespace bufscope
