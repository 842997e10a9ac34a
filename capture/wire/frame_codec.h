#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "capture/wire/record.h"
#include "capture/wire/varint.h"

// The plain bytes of one frame. Times go in a column of their own: without their noise, a loop of
// calls is a repeating string that compresses to almost nothing.
namespace bufscope::wire {

/// What the next record is written as a difference from.
struct CodecState {
  std::uint32_t process = 0;
  std::uint32_t thread = 0;
  std::uint64_t time = 0;
  std::array<std::uint64_t, 256> values{};  ///< By Field.
};

class FrameEncoder {
 public:
  void add(const Record& record);
  std::size_t size() const { return main_.used + times_.used; }
  /// Gives the frame, and starts the next.
  std::string take();

 private:
  struct Column {
    std::vector<char> bytes;
    std::size_t used = 0;

    char* reserve(std::size_t more);
  };

  Column main_;
  Column times_;
  CodecState state_;
};

class FrameDecoder {
 public:
  /// `plain` must outlive the records.
  explicit FrameDecoder(std::string_view plain);

  /// The record is valid until the next call. False at the end, or at bytes that make no sense.
  bool next(Record& record);
  bool damaged() const { return damaged_; }
  /// Whether one of the records to come is of these kinds. Much quicker than reading them.
  bool hasAny(std::initializer_list<Kind> kinds) const;

 private:
  ByteReader main_;
  ByteReader times_;
  CodecState state_;
  std::vector<Field> fields_;
  std::vector<std::uint64_t> values_;
  bool damaged_ = false;
};

}  // namespace bufscope::wire
