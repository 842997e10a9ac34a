#pragma once

#include <cstdint>
#include <vector>

#include "model/track/call.h"

namespace bufscope {

/// How many from one call stack make a leak.
inline constexpr std::size_t kPile = 10;

/// The number of things that one call stack holds, and whether that keeps reaching new heights.
class Growth {
 public:
  void add(const Moment& made);
  void remove() { held_ -= held_ > 0 ? 1 : 0; }
  std::uint64_t held() const { return held_; }

  /// Whether it has risen steadily for at least `shortest`, and has not stopped by `now`.
  bool isGoingOn(const Moment& now, Time shortest) const;
  /// Whether no new height has come for far longer than any took before.
  bool hasLongStopped(Time now) const;

 private:
  static constexpr std::size_t kMostHeights = 640;

  struct Height {
    Time time = 0;
    std::uint64_t held = 0;
    // The most that lay between two heights, since the one that is kept before this.
    Time pause = 0;
    std::uint64_t calls = 0;
  };

  void decimate();
  std::uint64_t heightAt(Time time) const;
  bool isGoingOnSince(Time start, const Moment& now) const;

  std::vector<Height> heights_;
  CallId lastCall_{};
  std::uint64_t held_ = 0;
};

}  // namespace bufscope
