#include "capture/wire/ring.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <thread>

namespace bufscope::wire {
namespace {

/// A record whose size and every byte follow from its writer and number.
struct Sample {
  Sample(std::uint32_t writer, std::uint32_t number)
      : fields(number % 997 == 1 ? kMaxFields : number % 23, Field::Value),
        values(fields.size(), number * 0x0101010101ULL + writer),
        text(number % 997 == 1 ? kMaxText : number % 301, static_cast<char>('a' + number % 26)),
        record{.kind = Kind::CallBegin,
               .thread = writer,
               .stack = number,
               .fields = fields,
               .values = values,
               .text = text} {}

  std::vector<Field> fields;
  std::vector<std::uint64_t> values;
  std::string text;
  Record record;
};

bool isIntact(const Record& record) {
  const Sample sample(record.thread, record.stack);
  return std::ranges::equal(record.fields, sample.fields) &&
         std::ranges::equal(record.values, sample.values) && record.text == sample.text;
}

class RingTest : public testing::Test {
 protected:
  /// False if the ring was full.
  bool put(std::uint32_t number) {
    bool fitted = true;
    append(*ring_, Sample(0, number).record, [&fitted] { return fitted = false; });
    return fitted;
  }

  std::unique_ptr<Ring> ring_ = std::make_unique<Ring>();
  RingReader reader_{*ring_};
  Record record_;
};

TEST_F(RingTest, ManyWritersLoseNothingOverManyLaps) {
  constexpr std::uint32_t kWriters = 8;
  constexpr std::uint32_t kEach = 5000;
  std::vector<std::jthread> writers;
  writers.reserve(kWriters);
  for (std::uint32_t writer = 0; writer < kWriters; ++writer)
    writers.emplace_back([this, writer] {
      for (std::uint32_t number = 0; number < kEach; ++number)
        append(*ring_, Sample(writer, number).record, [] {
          std::this_thread::sleep_for(std::chrono::microseconds(200));
          return true;
        });
    });
  std::array<std::uint32_t, kWriters> next{};
  int wrong = 0;
  for (std::uint32_t taken = 0; taken < kWriters * kEach;) {
    if (reader_.next(record_)) {
      wrong += record_.stack != next.at(record_.thread)++ || !isIntact(record_);
      ++taken;
    } else {
      reader_.release();
      std::this_thread::yield();
    }
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_FALSE(reader_.next(record_));
  EXPECT_GT(reader_.position(), 4 * Ring::kCapacity);
}

TEST_F(RingTest, AFullRingOverwritesNothing) {
  std::uint32_t count = 0;
  while (put(count)) ++count;
  EXPECT_EQ(ring_->waits, 1);
  for (std::uint32_t number = 0; number < count; ++number) {
    ASSERT_TRUE(reader_.next(record_));
    ASSERT_EQ(record_.stack, number);
    ASSERT_TRUE(isIntact(record_));
  }
  EXPECT_FALSE(reader_.next(record_));
}

TEST_F(RingTest, RecordsBehindADeadWritersAreFound) {
  std::mt19937 random(1);
  for (std::uint32_t number = 0; reader_.position() < 2 * Ring::kCapacity; number += 2) {
    std::uint64_t* dead = ring_->at(ring_->reserved);
    ASSERT_TRUE(put(random() % 2000));
    *dead = 0;  // All written but the seal.
    ASSERT_FALSE(reader_.skipUnfinished());
    ASSERT_TRUE(put(number));
    ASSERT_FALSE(reader_.next(record_));
    ASSERT_TRUE(reader_.skipUnfinished());
    ASSERT_TRUE(reader_.next(record_));
    ASSERT_EQ(record_.stack, number);
    ASSERT_TRUE(isIntact(record_));
  }
}

TEST_F(RingTest, AScribbledRecordIsNotRead) {
  ASSERT_TRUE(put(5));
  ASSERT_TRUE(put(6));
  reinterpret_cast<RingEntry*>(ring_->at(0))->fieldCount = 60'000;
  EXPECT_FALSE(reader_.next(record_));
  ASSERT_TRUE(reader_.skipUnfinished());
  ASSERT_TRUE(reader_.next(record_));
  EXPECT_EQ(record_.stack, 6);
}

}  // namespace
}  // namespace bufscope::wire
