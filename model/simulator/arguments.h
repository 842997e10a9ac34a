#pragma once

#include <deque>

#include "model/replay/job.h"
#include "model/simulator/oclgrind.h"

namespace bufscope::simulator {

/// A job's memories in Oclgrind, each with its own bounds, and set as a kernel's arguments.
class Arguments {
 public:
  /// Throws std::runtime_error.
  Arguments(oclgrind::Context& context, const ReplayJob& job, oclgrind::Kernel& kernel);

  /// For each memory.
  const std::vector<std::size_t>& addresses() const { return addresses_; }

 private:
  void set(oclgrind::Kernel& kernel, unsigned index);

  const ReplayJob& job_;
  std::vector<std::string> allocations_;
  std::vector<std::size_t> addresses_;
  std::vector<std::shared_ptr<void>> held_;
  std::deque<oclgrind::Image> images_;
};

}  // namespace bufscope::simulator
