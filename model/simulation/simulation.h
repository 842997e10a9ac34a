#pragma once

#include <chrono>

#include "model/replay/replay_process.h"
#include "model/simulation/launch_inputs.h"

namespace bufscope {

/// Has bufscope-simulator trace launches, within limits on its time.
class Simulation {
 public:
  struct Options {
    std::filesystem::path simulator;
    std::chrono::nanoseconds launchTime{};  ///< --kernel-time.
    std::function<bool()> isToStop = [] { return false; };
    bool quotesSource = true;
    bool isForeign = false;  ///< The capture is a file, and so may be anyone's.
  };

  explicit Simulation(Options options) : options_(std::move(options)) {}
  /// Throws Error if the simulator cannot be run.
  static void checkInstalled(const std::filesystem::path& simulator);

  LaunchInputs& inputs() { return inputs_; }
  /// Gives the encoded trace, which may only say why there is none.
  std::string trace(const TracedLaunch& launch, std::vector<UndefinedBytes> undefined);

 private:
  std::string run(const TracedLaunch& launch, std::vector<UndefinedBytes> undefined);

  Options options_;
  LaunchInputs inputs_;
  std::optional<ReplayProcess> process_;
  std::map<std::pair<StackId, std::string>, std::chrono::nanoseconds> spentAt_;
  std::chrono::nanoseconds spent_{};
};

}  // namespace bufscope
