#pragma once

#include <map>

#include "capture/wire/frame_codec.h"

namespace bufscope::serve {

/// Stands for the frames that the spool had no room for. It counts their calls as lost, and keeps
/// what later records refer to.
class Gap {
 public:
  void add(const wire::Record& record);
  /// The plain bytes of one frame that takes their place.
  std::string close();

 private:
  struct Lost {
    std::uint64_t records = 0;
    std::uint64_t since = 0;
  };

  void addLoss(std::uint32_t process, const Lost& lost);

  wire::FrameEncoder kept_;
  std::map<std::uint32_t, Lost> lost_;  ///< By process.
  std::uint64_t lastTime_ = 0;
  bool lostOutput_ = false;
};

}  // namespace bufscope::serve
