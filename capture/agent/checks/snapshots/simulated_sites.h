#pragma once

#include <map>
#include <set>

#include "capture/agent/memory/kernel_arguments.h"
#include "capture/wire/snapshots.h"

namespace bufscope::agent {

/// Chooses the launches that --check kernels simulates: the first at each site, and those with new
/// sizes. It needs the memory lock.
class SimulatedSites {
 public:
  enum class Choice { Seen, Simulate, ManySizes };
  struct Site {
    std::uint32_t launches = 0;
    std::set<std::uint64_t> shapes;
    std::uint64_t mostItems = 0;
  };
  struct Candidate {
    /// Once the driver has accepted it.
    void take() const;

    Choice choice{};
    Site* site = nullptr;
    std::uint64_t shape = 0;
    std::uint64_t items = 0;
  };

  Candidate consider(std::uint32_t stack, const KernelBindings& kernel,
                     const wire::WorkSizes& sizes);

 private:
  std::map<std::pair<std::uint32_t, std::string>, Site> sites_;
};

}  // namespace bufscope::agent
