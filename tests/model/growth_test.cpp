#include "model/rules/growth.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace bufscope::test {
namespace {

constexpr Time kSecond = 1'000'000'000;

/// `level` gives how many are held at a time in seconds. A frame takes 20 ms and makes five calls.
bool growsAfter(double seconds, const std::function<double(double)>& level) {
  Growth growth;
  Moment now;
  for (; now.time < static_cast<Time>(seconds * kSecond); now.time += kSecond / 50) {
    const auto wanted = static_cast<std::uint64_t>(level(static_cast<double>(now.time) / kSecond));
    now.call = CallId{number(now.call) + 5};
    while (growth.held() > wanted) growth.remove();
    while (growth.held() < wanted) growth.add(now);
  }
  return growth.isGoingOn(now, kSecond);
}

TEST(Growth, IsSeenHoweverItComes) {
  EXPECT_TRUE(growsAfter(8, [](double t) { return 50 * t; }));
  EXPECT_TRUE(growsAfter(7200, [](double t) { return t / 60; }));
  EXPECT_TRUE(growsAfter(3600, [](double t) { return 50 * t; }));
  EXPECT_TRUE(growsAfter(20, [](double t) { return 40 * std::floor(t / 2); }));
  EXPECT_TRUE(growsAfter(20, [](double t) { return 5000 + 2 * t; }));
  EXPECT_TRUE(growsAfter(600, [](double t) { return 1 + std::max(t - 595, 0.0) * 20; }));
  EXPECT_TRUE(growsAfter(30, [](double t) { return 3 * t + 20 * std::fmod(t, 1); }));
}

TEST(Growth, IsNotSeenInWhatIsBounded) {
  EXPECT_FALSE(growsAfter(8, [](double t) { return 50 * std::min(t, 7.5); }));
  EXPECT_FALSE(growsAfter(8, [](double t) { return 50 * std::fmod(t, 3); }));
  EXPECT_FALSE(growsAfter(8, [](double t) { return t < 7.9 ? 1 : 500; }));
  EXPECT_FALSE(growsAfter(8, [](double t) { return t; }));
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::poisson_distribution<int> load(40);
    EXPECT_FALSE(growsAfter(2 + seed, [&](double) { return load(random); })) << seed;
  }
}

}  // namespace
}  // namespace bufscope::test
