#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "capture/wire/record.h"

struct ZSTD_CCtx_s;

// Between the plain bytes of a frame and the frame as a stream has it, with its header.
namespace bufscope::wire {

class FramePacker {
 public:
  FramePacker();
  /// Valid until the next call. Empty for lack of memory.
  std::string_view pack(std::string_view plain);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> compressor_;
  std::string packed_;
};

/// Empty if the frame is damaged.
std::optional<std::string> unpackFrame(std::string_view frame);

/// Visits the records of one frame. False if it is damaged, after any that came before the damage.
bool decodeFrame(std::string_view frame, const std::function<void(const Record&)>& visit);

}  // namespace bufscope::wire
