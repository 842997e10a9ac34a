#pragma once

#include <chrono>
#include <filesystem>

#include "model/diff/contents_diff.h"

namespace bufscope {

struct ReplayOptions {
  std::filesystem::path replayer;
  std::string device;  ///< A part of its name or its platform's. Empty for the first GPU, or else
                       ///< the first.
  Tolerance tolerance;
  std::chrono::milliseconds timeLimit = std::chrono::minutes(1);  ///< For a launch and its build.
  std::function<void(double fraction)> progress;
};

struct Replay {
  DeviceInfo device;
  ContentsDiff contents;  ///< The recorded run is the earlier one.
};

/// Runs each kept launch from its kept inputs. Throws Error if there is none, or no device.
Replay replay(Session& session, const ReplayOptions& options);

std::string textReplay(const Replay& replay, const Report& report, bool colour);
std::string jsonReplay(const Replay& replay, const Report& report);

/// Writes a C program and its data into `folder`, which must be empty or missing. Throws Error.
void writeReproducer(Session& session, const SnapshotInfo& snapshot,
                     const std::filesystem::path& folder);

}  // namespace bufscope
