#include <algorithm>
#include <cmath>

#include "model/contents/picture.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

using enum PixelFormat;
using Extent = std::pair<std::uint64_t, std::uint64_t>;

constexpr std::uint64_t kLongestSide = 1 << 16;

/// The likeliest first.
std::vector<PixelFormat> formatsFor(const ValueType& type, const std::string& names) {
  const auto says = [&names](const char* word) { return names.find(word) != std::string::npos; };
  const bool isReversed = says("bgr");
  const PixelFormat three = isReversed ? Bgr : Rgb;
  const PixelFormat four = isReversed ? Bgra : Rgba;
  const Component& first = type.components.front();
  if (says("nv12")) return {Nv12, Grey};
  if (says("yuyv") || says("yuy2")) return {Yuyv, Grey};
  const bool isColour = isReversed || says("rgb") || first.bytes == 1;
  if (!type.members.empty()) return {Grey};
  if (type.components.size() == 3 && isColour) return {three};
  if (type.components.size() == 4 && isColour) return {four};
  if (type.components.size() > 1) return {Grey};
  if (first.bytes == 1) return {Grey, three, four, Nv12, Yuyv};
  return isColour ? std::vector{four, three, Grey} : std::vector{Grey, three, four};
}

/// The likeliest first: a width among the scalars, the work size, and cameras' usual sizes.
std::vector<Extent> extentsFor(const SnapshotInfo& snapshot) {
  constexpr std::size_t kMostScalars = 16;
  std::vector<std::uint64_t> widths;
  std::vector<std::uint64_t> scalars;
  for (std::size_t index = 0; index < snapshot.kept.arguments.size(); ++index) {
    const std::string& bytes = snapshot.kept.arguments[index].bytes;
    if (bytes.size() != 4 || scalars.size() == kMostScalars) continue;
    const auto value = static_cast<std::uint64_t>(numberAt(NumberKind::Unsigned, bytes));
    const std::string name = inLowerCase(snapshot.parameterName(index));
    if (value < 2 || value > kLongestSide) continue;
    scalars.push_back(value);
    if (name == "w" || name.find("width") != name.npos || name.find("cols") != name.npos)
      widths.push_back(value);
  }
  const auto [across, down, deep] = snapshot.kept.sizes.global;
  std::vector<std::uint64_t> heights = scalars;
  if (snapshot.kept.sizes.dimensions > 1) {
    widths.insert(widths.end(), {across, 2 * across, 4 * across, across / 2});
    heights.insert(heights.begin(), {down, down * deep, 2 * down, down / 2});
  }
  std::vector<Extent> extents;
  for (const auto* list : {&widths, &scalars})
    for (const std::uint64_t width : *list)
      for (const std::uint64_t height : heights) extents.emplace_back(width, height);
  extents.insert(extents.end(), {{320, 240},
                                 {640, 360},
                                 {640, 480},
                                 {800, 600},
                                 {1024, 768},
                                 {1280, 720},
                                 {1280, 960},
                                 {1920, 1080},
                                 {2560, 1440},
                                 {3840, 2160}});
  return extents;
}

}  // namespace

PictureShape guessShape(const SnapshotInfo& snapshot, std::size_t memory, const ValueType& type) {
  const wire::KeptMemory& kept = snapshot.kept.memories[memory];
  if (kept.isImage())
    return {type.components.size() != 4      ? Grey
            : type.components[0].name == "b" ? Bgra
                                             : Rgba,
            std::max<std::uint64_t>(type.countIn(kept.size) / kept.extent[1] / kept.extent[2], 1)};

  const auto parameter = snapshot.parameterOf(memory);
  const std::vector<PixelFormat> formats =
      formatsFor(type, inLowerCase(snapshot.memories[memory].name + ' ' +
                                   (parameter ? snapshot.parameterName(*parameter) : "")));
  std::vector<std::pair<PixelFormat, std::uint64_t>> fitting;
  for (const auto& [width, height] : extentsFor(snapshot)) {
    for (const PixelFormat format : formats) {
      if (width < 2 || width > kLongestSide || height > kLongestSide) continue;
      const std::uint64_t bytes = width * height * PixelGrid(type, {format}, 0).bytesPerPixel();
      if ((format == Nv12 ? bytes / 2 * 3 : bytes) == kept.size)
        fitting.emplace_back(format, width);
    }
  }
  // Bytes may be pixels of any format, but wider numbers seldom are.
  if (type.size > 1)
    std::stable_partition(fitting.begin(), fitting.end(),
                          [&](const auto& each) { return each.first == formats[0]; });
  if (!fitting.empty()) return {fitting[0].first, fitting[0].second};
  const std::uint64_t pixels =
      std::max<std::uint64_t>(kept.size / PixelGrid(type, {formats[0]}, 0).bytesPerPixel(), 1);
  const std::uint64_t across = snapshot.kept.sizes.global[0];
  const auto side = static_cast<std::uint64_t>(std::sqrt(pixels));
  if (snapshot.kept.sizes.dimensions > 1 && across > 1 && pixels % across == 0)
    return {formats[0], across};
  return {formats[0], side * side == pixels ? side : std::bit_ceil(side + 1)};
}

}  // namespace bufscope
