#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "capture/wire/packing.h"

namespace bufscope {

/// Fills the memory and gives the count, which is less than asked only at the end of the stream.
using ByteSource = std::function<std::size_t(void* into, std::size_t size)>;

/// Splits a stream into its frames, each with its header and still compressed.
class FrameReader {
 public:
  /// Throws Error, with `name` in its text, if this is no stream or one of a later format.
  FrameReader(ByteSource source, const std::string& name);

  std::uint32_t version() const { return version_; }
  /// Empty at the end, and at a frame that is cut off. Of one that is too large it gives the
  /// header, which does not decode.
  std::optional<std::string> next();

 private:
  ByteSource source_;
  std::uint32_t version_ = 0;
};

/// Throws Error if this bufscope is too old for a stream of that version.
void checkStreamVersion(std::uint64_t version, const std::string& name);

}  // namespace bufscope
