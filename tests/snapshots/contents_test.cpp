#include <cmath>
#include <random>

#include "model/contents/picture.h"
#include "model/contents/statistics.h"
#include "tests/snapshots/snapshot_test.h"

namespace bufscope::test {
namespace {

template <typename T>
Contents contentsOf(const std::vector<T>& values) {
  return Contents(
      std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
}

Comparison compareFloats(const std::vector<float>& left, const std::vector<float>& right,
                         const ComparisonOptions& options = {}) {
  return compare(typeNamed("float"), {contentsOf(left)}, {contentsOf(right)}, options);
}

TEST(Numbers, AgreeAsHonestDriversDo) {
  EXPECT_FALSE(compareFloats({NAN, 0.0F, INFINITY}, {-NAN, -0.0F, INFINITY}, {{0}}).first);
  EXPECT_FALSE(compareFloats({1, 2, 1e-7F}, {1, 2, -1e-7F}).first);
  EXPECT_FALSE(compareFloats({1e-40F}, {0}).first);
  EXPECT_TRUE(compareFloats({1, 2, 1e-7F}, {1, 2, -1e-7F}, {{4}}).first);
  EXPECT_TRUE(compareFloats({1, 2, 1e-3F}, {1, 2, 0}).first);
  EXPECT_EQ(compareFloats({3e38F, 1}, {INFINITY, NAN}, {{UINT64_MAX}}).differing, 2);
}

TEST(Numbers, AreNotHiddenBySentinelsOrByBeingTiny) {
  EXPECT_TRUE(compareFloats({3e38F, 3e38F, 3e38F, 2}, {3e38F, 3e38F, 3e38F, -5000}).first);
  EXPECT_TRUE(compareFloats({std::bit_cast<float>(7)}, {std::bit_cast<float>(123456)}).first);
}

TEST(Numbers, OfAUnionCountOnlyWhereTheyWereWritten) {
  const ValueType type = typeFrom("u", {4, {{"narrow", {}, 1}, {"wide", {}, 4}}});
  const auto side = [](std::uint32_t now, std::uint32_t was) {
    return Side{contentsOf<std::uint32_t>({now}), contentsOf<std::uint32_t>({was})};
  };
  EXPECT_FALSE(compare(type, side(0xaa01, 0xaa00), side(0xbb01, 0xbb00), {}).first);
  EXPECT_TRUE(compare(type, side(0xaa01, 0xaa00), side(0xbb02, 0xbb00), {}).first);
}

TEST(Numbers, InheritOnlyASmallError) {
  EXPECT_FALSE(compareFloats({1, 2}, {1.0001F, 2}, {.inheritedError = 1}).first);
  EXPECT_TRUE(compareFloats({1, 2}, {1.01F, 2}, {.inheritedError = 1}).first);
}

TEST(Numbers, UlpsCountTheNumbersBetween) {
  std::mt19937 random(7);
  const Component number = typeNamed("float").components[0];
  for (int round = 0; round < 1000; ++round) {
    const float from = round == 0 ? -1e-44F
                                  : std::ldexp(std::uniform_real_distribution<float>(-1, 1)(random),
                                               static_cast<int>(random() % 200) - 100);
    float to = from;
    const int steps = 20 + static_cast<int>(random() % 50);
    for (int step = 0; step < steps; ++step) to = std::nextafter(to, INFINITY);
    EXPECT_EQ(
        ulpsBetween(number, std::bit_cast<std::uint32_t>(from), std::bit_cast<std::uint32_t>(to)),
        steps);
  }
}

TEST(Numbers, LargeIntegersMustBeEqual) {
  EXPECT_TRUE(compare(typeNamed("ulong"), {contentsOf<std::uint64_t>({UINT64_MAX})},
                      {contentsOf<std::uint64_t>({UINT64_MAX - 1})}, {})
                  .first);
}

TEST(Figures, LeaveOutWhatIsNotFinite) {
  const Contents contents = contentsOf<float>({1, NAN, 3, -INFINITY, 2, 3});
  const Statistics figures = statisticsOf(contents, typeNamed("float"), {}, {});
  EXPECT_EQ(std::tuple(figures.least, figures.most, figures.mean, figures.nans, figures.infinities),
            std::tuple(1, 3, 2.25, 1, 1));
  EXPECT_THAT(histogramOf(contents, typeNamed("float"), {}, {1, 3, true}, {}),
              ElementsAre(1, 1, 2));
}

std::vector<std::uint32_t> pixelsOf(const std::vector<unsigned char>& bytes, PixelFormat format,
                                    int width, int height) {
  const PixelGrid grid({}, {format, static_cast<std::uint64_t>(width)}, bytes.size());
  EXPECT_EQ(grid.height(), height);
  return drawPicture(contentsOf(bytes), grid, {.width = width, .height = height}, {});
}

TEST(Pictures, ReadEachFormat) {
  using enum PixelFormat;
  constexpr std::uint32_t kBlack = 0xff000000, kWhite = 0xffffffff, kRed = 0xfffe0000;
  EXPECT_THAT(pixelsOf({0, 255, 16}, Grey, 2, 2), ElementsAre(kBlack, kWhite, 0xff101010, 0));
  EXPECT_THAT(pixelsOf({1, 2, 3, 4, 5, 6}, Rgb, 2, 1), ElementsAre(0xff010203, 0xff040506));
  EXPECT_THAT(pixelsOf({1, 2, 3, 4}, Bgra, 1, 1), ElementsAre(0xff030201));
  EXPECT_THAT(pixelsOf({16, 128, 235, 128, 81, 90, 81, 240}, Yuyv, 2, 2),
              ElementsAre(kBlack, kWhite, kRed, kRed));
  EXPECT_THAT(pixelsOf({16, 235, 81, 81, 235, 16, 81, 81, 128, 128, 90, 240}, Nv12, 4, 2),
              ElementsAre(kBlack, kWhite, kRed, kRed, kWhite, kBlack, kRed, kRed));
}

TEST(Pictures, ShowASingleNanHoweverFarOut) {
  std::vector<float> values(1 << 20);
  values[777 * 1024 + 333] = NAN;
  const Contents contents = contentsOf(values);
  const NonFinite found = findNonFinite(contents, typeNamed("float"), {});
  const std::array marks{PictureMark{&found.nans, 1}};
  const auto pixels = drawPicture(contents, {typeNamed("float"), {.width = 1024}, contents.size()},
                                  {0, 0, 1 / 128.0, 8, 8}, marks);
  EXPECT_EQ(std::ranges::count(pixels, 1), 1);
  EXPECT_EQ(pixels[6 * 8 + 2], 1);
}

TEST(Pictures, GuessTheirShape) {
  using enum PixelFormat;
  const auto guess = [](const char* type, std::uint64_t bytes, std::array<std::uint64_t, 3> work,
                        int scalar = 0) {
    SnapshotInfo snapshot;
    snapshot.kept = {.sizes = {.dimensions = work[1] > 1 ? 2U : 1U, .global = work},
                     .arguments = {{.bytes = std::string(contentsOf<int>({scalar}).bytes())}},
                     .memories = {{.size = bytes}}};
    snapshot.memories.resize(1);
    const PictureShape shape = guessShape(snapshot, 0, typeNamed(type));
    return std::pair(shape.format, static_cast<int>(shape.width));
  };
  EXPECT_EQ(guess("float", 4UL * 100 * 60, {100, 60, 1}), std::pair(Grey, 100));
  EXPECT_EQ(guess("uchar4", 4UL * 100 * 60, {100, 60, 1}), std::pair(Rgba, 100));
  EXPECT_EQ(guess("uchar", 3UL * 100 * 60, {100, 60, 1}), std::pair(Rgb, 100));
  EXPECT_EQ(guess("uchar", 150UL * 60, {100, 60, 1}), std::pair(Nv12, 100));
  EXPECT_EQ(guess("uchar", 2UL * 100 * 60, {100, 60, 1}), std::pair(Yuyv, 100));
  EXPECT_EQ(guess("float", 4UL * 100 * 60, {112, 60, 1}, 100), std::pair(Grey, 100));
  EXPECT_EQ(guess("ushort", 2UL * 640 * 480, {640UL * 480, 1, 1}), std::pair(Grey, 640));
}

}  // namespace
}  // namespace bufscope::test
