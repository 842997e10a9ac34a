#include "capture/wire/frame_codec.h"

#include <gtest/gtest.h>

#include <random>

namespace bufscope::wire {
namespace {

using Lines = std::vector<std::string>;

std::string describe(const Record& record) {
  std::string line(record.text);
  for (const std::uint64_t number : std::initializer_list<std::uint64_t>{
           static_cast<std::uint64_t>(record.kind), record.code, record.process, record.thread,
           record.stack, record.time})
    line += ' ' + std::to_string(number);
  for (std::size_t i = 0; i < record.fields.size(); ++i)
    line += ' ' + std::to_string(static_cast<int>(record.fields[i])) + '=' +
            std::to_string(record.values[i]);
  return line;
}

Lines addRandomRecords(FrameEncoder& encoder, std::mt19937_64& random, int count) {
  const auto anySize = [&random] {
    const std::uint64_t shift = random() % 64;
    return random() >> shift;
  };
  Lines lines;
  for (int i = 0; i < count; ++i) {
    std::vector<Field> fields(random() % 12);
    std::vector<std::uint64_t> values;
    for (Field& field : fields) {
      field = static_cast<Field>(random());
      values.push_back(anySize());
    }
    const std::string text(random() % 3 == 0 ? random() % 200 : 0, static_cast<char>(random()));
    Record record{.kind = static_cast<Kind>(1 + random() % 23),
                  .process = static_cast<std::uint32_t>(random() % 2),
                  .thread = static_cast<std::uint32_t>(random() % 2),
                  .time = anySize(),
                  .fields = fields,
                  .values = values,
                  .text = text};
    if (record.kind == Kind::CallBegin) {
      record.code = static_cast<std::uint16_t>(random());
      record.stack = static_cast<std::uint32_t>(anySize());
    }
    encoder.add(record);
    lines.push_back(describe(record));
  }
  return lines;
}

std::pair<Lines, bool> decode(std::string_view frame) {
  FrameDecoder decoder(frame);
  Lines lines;
  for (Record record; decoder.next(record);) lines.push_back(describe(record));
  return {lines, decoder.damaged()};
}

TEST(FrameCodec, EachFrameDecodesOnItsOwn) {
  std::mt19937_64 random(1);
  FrameEncoder encoder;
  for (int count = 0; count < 100; ++count) {
    const Lines lines = addRandomRecords(encoder, random, count);
    ASSERT_EQ(decode(encoder.take()), std::pair(lines, false));
  }
}

TEST(FrameCodec, ACutFrameIsDamagedAndGoodUntilThen) {
  std::mt19937_64 random(2);
  FrameEncoder encoder;
  const Lines lines = addRandomRecords(encoder, random, 20);
  const std::string frame = encoder.take();
  for (std::size_t size = 0; size < frame.size(); ++size) {
    const auto [decoded, damaged] = decode(frame.substr(0, size));
    ASSERT_TRUE(damaged) << size;
    ASSERT_LT(decoded.size(), lines.size());
    ASSERT_TRUE(std::equal(decoded.begin(), decoded.end(), lines.begin()));
  }
}

TEST(FrameCodec, ChangedBytesGiveNothingOutsideTheFrame) {
  std::mt19937_64 random(3);
  FrameEncoder encoder;
  addRandomRecords(encoder, random, 20);
  const std::string good = encoder.take();
  for (int round = 0; round < 5000; ++round) {
    std::string frame = good;
    for (int i = 0; i < 3; ++i) frame[random() % frame.size()] = static_cast<char>(random());
    FrameDecoder decoder(frame);
    for (Record record; decoder.next(record);) {
      ASSERT_LE(record.fields.size(), frame.size());
      if (record.text.empty()) continue;
      ASSERT_TRUE(record.text.data() >= frame.data() &&
                  record.text.data() + record.text.size() <= frame.data() + frame.size());
    }
  }
}

}  // namespace
}  // namespace bufscope::wire
