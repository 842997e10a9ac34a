#pragma once

#include <map>
#include <unordered_map>

#include "capture/posix/files.h"
#include "model/replay/job.h"
#include "model/track/trace_events.h"

namespace bufscope {

/// Holds the code and the inputs of launches until they are simulated. Their bytes lie in a file
/// with no name, so that nothing is left of them however this process ends.
class LaunchInputs {
 public:
  /// Passes over all but chunks and contents.
  void add(const wire::Record& record);
  /// Whether there is nothing more to wait for.
  bool areIn(const TracedLaunch& launch) const;
  /// Writes them as the job's files. Throws NotReplayable.
  ReplayJob writeJob(const TracedLaunch& launch, const std::filesystem::path& folder) const;
  void forget(const TracedLaunch& launch) { launches_.erase(launch.key); }

 private:
  struct Hashes {
    std::optional<std::string> code;
    wire::UnknownCode unknownCode{};  ///< If that is empty.
    std::map<std::uint64_t, std::string> memories;
  };
  struct Chunk {
    off_t offset = 0;
    std::size_t size = 0;
  };

  void addChunk(std::string_view bytes);
  const std::string* hashesOf(const TracedLaunch& launch, std::size_t memory) const;
  void write(std::string_view hashes, const std::filesystem::path& file,
             std::uint64_t offset) const;

  posix::Descriptor file_;
  off_t end_ = 0;
  std::unordered_map<std::string, Chunk> chunks_;
  std::map<TracedLaunch::Key, Hashes> launches_;
};

}  // namespace bufscope
