#pragma once

#include <memory>

#include "capture/agent/base/rows.h"

namespace bufscope::agent {

/// Zeroed memory of the agent's own, in pages that it shares with nothing.
class Pages {
 public:
  /// Null if there is no room. start() lies as far into its page as `like` does.
  static std::shared_ptr<Pages> make(std::size_t bytes, std::uintptr_t like = 0);
  /// The same between two margins of at least that size, which take no memory until touched.
  static std::shared_ptr<Pages> makeBetween(std::size_t margin, std::size_t bytes,
                                            std::uintptr_t like);
  Pages(Range reserved, Range whole, std::uintptr_t start)
      : reserved_(reserved), whole_(whole), start_(start) {}
  Pages(const Pages&) = delete;
  ~Pages();

  Range reserved() const { return reserved_; }  ///< With its margins.
  Range whole() const { return whole_; }
  std::uintptr_t start() const { return start_; }
  char* data() const { return reinterpret_cast<char*>(start_); }
  /// Gives the memory back and keeps the addresses, which read as zero.
  void discard() const;

 private:
  Range reserved_;
  Range whole_;
  std::uintptr_t start_;
};
using PagesPtr = std::shared_ptr<Pages>;

enum class Target {
  Own,       ///< The agent's or the driver's.
  Programs,  ///< It may be read-only, so bytes that are equal already are not written.
};
/// Between rectangles of one shape, past any guard.
void copyRows(const Rows& from, const Rows& to, Target kind);
/// With bytes that no program writes, and that read as NaN.
void poisonRows(const Rows& rows);
/// Of a range that was poisoned by itself, the least that holds all that has changed since.
Range spoiltPoison(Range range);

}  // namespace bufscope::agent
