#pragma once

#include <sys/types.h>

#include <array>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "capture/posix/files.h"
#include "capture/target/probing.h"
#include "capture/target/stream_writer.h"

namespace bufscope::target {

/// What all the processes of a run have done with OpenCL.
struct Activity {
  bool loaded = false;
  bool called = false;
  std::uint32_t sightings = 0;  ///< wire::Sighting.
  int ringError = 0;            ///< The errno with which a process was left without a ring.
};

/// Gives each OpenCL process a ring, and moves the records from the rings to the stream.
class Collector {
 public:
  Collector(StreamWriter& stream, Probing& probing);
  ~Collector();

  /// The value for wire::kChannelVariable.
  std::string channel() const { return name_ + ":" + secret_; }
  /// The value for wire::kChannelPathVariable. Empty if no file could be made.
  const std::string& path() const { return path_; }
  /// Each is readable when accept() has something to do with it, or is -1.
  std::array<int, 2> listeners() const { return {listener_.get(), pathListener_.get()}; }

  void accept(int listener);
  void drain();
  /// The same in two steps. The second gives the most bytes that it took from one ring.
  void noteWhatIsThere();
  std::uint64_t drainWhatWasThere();
  /// Takes the last records of the processes that have ended.
  void retireEnded();
  /// Takes what there is, and lets the processes run on unrecorded.
  void close();

  std::vector<pid_t> runningProcesses() const;
  const Activity& activity() const { return activity_; }

 private:
  struct Process;

  void listenAtPath();
  std::uint64_t drain(Process& process);
  void passOverAbandonedRecord(Process& process);

  StreamWriter& stream_;
  Probing& probing_;
  std::string name_;
  std::string secret_;
  posix::Descriptor listener_;
  std::optional<posix::TemporaryDirectory> folder_;
  std::string path_;
  posix::Descriptor pathListener_;
  std::list<Process> processes_;
  std::uint32_t processCount_ = 0;
  Activity activity_;
};

}  // namespace bufscope::target
