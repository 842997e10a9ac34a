#pragma once

#include "model/simulator/programs.h"

namespace bufscope::simulator {

/// Runs launches under Oclgrind, from the files of the working directory.
class Engine {
 public:
  Engine();

  /// Gives an encoded LaunchTrace. Throws std::runtime_error, with a clause that says why.
  std::string trace(const TraceRequest& request);

 private:
  oclgrind::Context context_;
  Programs programs_{context_};
};

}  // namespace bufscope::simulator
