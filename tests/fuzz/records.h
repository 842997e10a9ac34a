#pragma once

#include <random>
#include <string>
#include <vector>

#include "capture/wire/record.h"

// Streams as lists of records that can be changed. A changed byte mostly ends a frame's decoding,
// while a changed record reaches the tracker and the rules.
namespace bufscope::fuzz {

struct OwnedRecord {
  wire::Kind kind{};
  std::uint32_t process = 0;
  std::vector<wire::Field> fields;
  std::vector<std::uint64_t> values;
  std::string text;
  std::uint32_t thread = 0;
  std::uint16_t code = 0;
  std::uint32_t stack = 0;
  std::uint64_t time = 0;
};
using Records = std::vector<OwnedRecord>;

/// As far as they decode.
Records recordsOfPlain(std::string_view plain);
Records recordsOfCapture(std::string_view capture);

std::string plainOf(const Records& records);
/// Packed, with its header.
std::string frameOf(const Records& records);
/// A raw capture with these plain bytes as its frames.
std::string captureOf(const std::vector<std::string>& plainFrames);

/// Makes one change.
void mutate(Records& records, std::mt19937_64& random);

}  // namespace bufscope::fuzz
