#pragma once

#include <functional>
#include <optional>
#include <set>

#include "capture/serve/gap.h"
#include "capture/serve/ring_file.h"
#include "capture/wire/packing.h"

namespace bufscope::serve {

/// One run of the program. A child process records it, and this takes all that the child writes at
/// once, so that the program never waits for the link, but for its snapshots.
class ServedRun {
 public:
  /// `record` runs in the child, and is given the descriptor to stream to and take requests from.
  ServedRun(std::uint64_t id, std::uint64_t spoolLimit, const std::function<void(int)>& record);
  ServedRun(const ServedRun&) = delete;
  /// Stops the program, and waits for that.
  ~ServedRun();

  std::uint64_t id() const { return id_; }
  RingFile& spool() { return spool_; }
  /// Readable when advance() has something to do, or -1.
  int descriptor() const { return isHeldBack() ? -1 : recorder_.get(); }
  void advance(bool isWatched);

  /// One of the bytes of stream_format.h.
  void request(std::uint8_t what) const;
  bool isRunning() const { return static_cast<bool>(recorder_); }
  /// Nothing more will be added to the spool.
  bool isWhole() const { return !isRunning() && !gap_ && overdue_.empty(); }
  bool hasLoaded(const std::string& module) const { return modules_.contains(module); }
  bool hasRun(const std::string& script) const { return scripts_.contains(script); }

 private:
  void take(std::string_view frame);
  void takeFrames();
  void endGap();
  /// Snapshots come faster than a link takes them, and would push calls out of the spool.
  bool isHeldBack() const {
    return isWatched_ && lastChunkAt_ > spool_.begin() && !spool_.isAtMostHalfFull();
  }

  std::uint64_t id_;
  RingFile spool_;
  posix::Descriptor recorder_;
  bool detached_ = false;
  bool isWatched_ = false;
  std::uint64_t lastChunkAt_ = 0;  ///< In the spool.
  pid_t pid_ = 0;
  std::string input_;
  std::optional<Gap> gap_;
  std::string overdue_;  ///< The frame of a closed gap, until it fits. It comes before `gap_`.
  wire::FramePacker packer_;
  std::set<std::string> modules_;
  std::set<std::string> scripts_;
};

}  // namespace bufscope::serve
