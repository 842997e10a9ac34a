#pragma once

#include <map>

#include "model/track/trace_events.h"

namespace bufscope {

/// Counts what --check kernels has simulated, and puts into words what it has not.
class TraceCoverage {
 public:
  void addLaunch(const std::string& kernel) { ++kernels_[kernel].launches; }
  void addNotKept(wire::NotKept why) { ++notKept_[why]; }
  void add(const TracedLaunch& launch);
  void appendTo(Summary& summary) const;

 private:
  struct Gap {
    std::uint64_t launches = 0;
    double leastShare = 1;
    std::uint64_t fullCost = 0;
  };
  struct Tally {
    std::uint64_t launches = 0;
    std::uint64_t simulated = 0;
    /// By whether any of it was simulated, and why not all.
    std::map<std::pair<bool, std::string>, Gap> gaps;
  };

  std::map<std::string, Tally> kernels_;
  std::map<wire::NotKept, std::uint64_t> notKept_;
};

}  // namespace bufscope
