#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "model/database/launch_chunk.h"
#include "model/store/timeline_writer.h"

namespace bufscope {

/// Writes each launch's sizes and arguments, and the sums for each kernel.
class KernelWriter : public Observer {
 public:
  KernelWriter(Database& database, TimelineWriter& timeline)
      : database_(database), timeline_(timeline) {}

  void onEnqueue(const CommandPtr& command) override;
  void onTimed(const Command& command, Interval interval, bool estimated) override;
  void flush();
  KernelId idOf(const KernelSignature& kernel) { return sumsOf(kernel).id; }

 private:
  struct Sums {
    Time median() const;

    KernelId id{};
    bool hasChanged = false;
    std::uint64_t launches = 0;
    std::uint64_t timedLaunches = 0;
    Time duration = 0;
    absl::flat_hash_map<Time, std::uint64_t> byDuration;  ///< To ten significant bits.
    std::map<StackId, KernelInfo::Site> sites;
  };

  Sums& sumsOf(const KernelSignature& kernel);
  std::size_t findOrAdd(const KernelSignature& kernel);
  void addLaunch(const Command& command, KernelId kernel);
  void writeChunk(LaunchChunk chunk);

  Database& database_;
  TimelineWriter& timeline_;
  std::deque<Sums> kernels_;
  std::unordered_map<std::string, std::size_t> byDescription_;
  std::vector<Sums*> changed_;
  LaunchChunk chunk_;
  std::int64_t chunkId_ = 0;
};

}  // namespace bufscope
