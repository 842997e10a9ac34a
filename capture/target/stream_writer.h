#pragma once

#include <string>

#include "capture/wire/frame_codec.h"
#include "capture/wire/packing.h"

namespace bufscope::target {

/// Frames and compresses records onto a descriptor, which it does not own.
class StreamWriter {
 public:
  explicit StreamWriter(int descriptor);

  void add(const wire::Record& record);
  /// A record of bufscope-target's own, stamped with the present time.
  void add(wire::Kind kind, std::uint32_t process,
           std::initializer_list<std::pair<wire::Field, std::uint64_t>> fields = {},
           std::string_view text = {});
  void flush();
  /// Its reader sees the end, though this process lives on. What is added later is dropped.
  void end();
  /// Writes the plain bytes of a frame, after what has been flushed.
  void addFrame(std::string_view plain);

  bool hasUnflushed() const { return encoder_.size() > 0; }
  /// The time of the last record added.
  std::uint64_t lastTime() const { return lastTime_; }
  /// The errno of the write that failed, after which records are dropped; or 0.
  int failure() const { return failure_; }

 private:
  void write(std::string_view bytes);

  int descriptor_;
  int failure_ = 0;
  bool ended_ = false;
  std::uint64_t lastTime_ = 0;
  wire::FrameEncoder encoder_;
  wire::FramePacker packer_;
};

}  // namespace bufscope::target
