#include "model/contents/picture.h"

#include <algorithm>
#include <cmath>

#include "model/data/error.h"

namespace bufscope {
namespace {

constexpr std::uint32_t kOpaque = 0xff000000;

std::uint32_t levelOf(double level) {
  return level > 0 ? static_cast<std::uint32_t>(std::min(level + 0.5, 255.0)) : 0;
}

std::uint32_t colourOf(double red, double green, double blue) {
  return kOpaque | levelOf(red) << 16 | levelOf(green) << 8 | levelOf(blue);
}

/// BT.601 with limited range, as most cameras give it.
std::uint32_t colourOfYuv(unsigned char y, unsigned char u, unsigned char v) {
  const double luma = 1.164 * (y - 16);
  return colourOf(luma + 1.596 * (v - 128), luma - 0.392 * (u - 128) - 0.813 * (v - 128),
                  luma + 2.017 * (u - 128));
}

std::uint32_t faint(std::uint32_t colour) {
  const std::uint32_t level =
      40 + ((colour >> 16 & 255) + (colour >> 8 & 255) + (colour & 255)) / 12;
  return kOpaque | level * 0x010101;
}

/// The picture's pixels along one axis that a drawn one stands for.
struct Stretch {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

std::vector<Stretch> stretchesOf(double origin, double scale, int drawn, std::uint64_t limit) {
  std::vector<Stretch> stretches(drawn);
  for (int index = 0; index < drawn; ++index) {
    const double begin = std::floor(origin + index / scale);
    const double end = std::max(std::floor(origin + (index + 1) / scale), begin + 1);
    if (end > 0 && begin < static_cast<double>(limit))
      stretches[index] = {static_cast<std::uint64_t>(std::max(begin, 0.0)),
                          std::min(static_cast<std::uint64_t>(end), limit)};
  }
  return stretches;
}

void drawMark(const PixelGrid& grid, const PictureMark& mark, std::span<const Stretch> columns,
              Stretch rows, std::span<std::uint32_t> line) {
  for (std::uint64_t y = rows.begin; y < rows.end; ++y) {
    if (!grid.meets(*mark.bytes, 0, grid.width(), y)) continue;
    for (std::size_t x = 0; x < columns.size(); ++x)
      if (line[x] != mark.colour && columns[x].end != 0 &&
          grid.meets(*mark.bytes, columns[x].begin, columns[x].end, y))
        line[x] = mark.colour;
  }
}

}  // namespace

PixelGrid::PixelGrid(const ValueType& type, const PictureShape& shape, std::uint64_t bytes)
    : format_(shape.format), width_(std::max<std::uint64_t>(shape.width, 1)) {
  using enum PixelFormat;
  const std::vector<Component>& components = type.components;
  if (format_ == Grey) {
    start_ = type.start;
    pixelBytes_ = type.size;
    channels_.fill(components[std::min(shape.component, components.size() - 1)]);
  } else if (format_ == Yuyv || format_ == Nv12) {
    width_ += width_ % 2;
    pixelBytes_ = format_ == Yuyv ? 2 : 1;
  } else {
    const std::uint32_t count = format_ == Rgb || format_ == Bgr ? 3 : 4;
    // A 32-bit integer holds a whole pixel.
    const bool isPacked = components.size() == 1 && type.size == 4 && !components[0].isFloat();
    const Component number = isPacked ? Component() : components[0];
    const bool isElement = components.size() == count;
    start_ = type.start;
    pixelBytes_ = isElement ? type.size : count * number.bytes;
    for (std::uint32_t index = 0; index < channels_.size(); ++index)
      channels_[index] = isElement ? components[index]
                                   : Component{"", number.kind, number.bytes, index * number.bytes};
    if (format_ == Bgr || format_ == Bgra) std::swap(channels_[0], channels_[2]);
  }
  pixels_ = (bytes - std::min(bytes, start_)) / pixelBytes_;
  if (format_ == Yuyv) pixels_ -= pixels_ % 2;
  if (format_ == Nv12) pixels_ = bytes / width_ / 3 * 2 * width_;
  height_ = (pixels_ + width_ - 1) / width_;
}

void PixelGrid::setRange(double least, double most) {
  const Component& channel = channels_[0];
  const bool isColour = format_ != PixelFormat::Grey;
  if (isColour && channel.bytes == 1 && channel.kind == NumberKind::Unsigned) return;
  if (isColour && channel.isFloat() && least >= 0 && most <= 1)
    std::tie(least, most) = std::pair(0, 1);
  if (least == most) std::tie(least, most) = std::minmax({0.0, most == 0 ? 1.0 : 2 * most});
  black_ = least;
  gain_ = 127.5 / (most / 2 - least / 2);
}

std::uint64_t PixelGrid::chromaOffsetOf(std::uint64_t x, std::uint64_t y) const {
  return format_ == PixelFormat::Nv12 ? pixels_ + y / 2 * width_ + x / 2 * 2
                                      : offsetOf(x / 2 * 2, y) + 1;
}

bool PixelGrid::meets(const ByteSet& set, std::uint64_t x, std::uint64_t endX,
                      std::uint64_t y) const {
  return set.meets(offsetOf(x, y), offsetOf(endX, y)) ||
         (format_ == PixelFormat::Nv12 &&
          set.meets(chromaOffsetOf(x, y), chromaOffsetOf(endX + 1, y)));
}

std::uint32_t PixelGrid::colourAt(std::string_view bytes, std::uint64_t x, std::uint64_t y) const {
  const char* pixel = &bytes[offsetOf(x, y)];
  if (format_ == PixelFormat::Yuyv || format_ == PixelFormat::Nv12) {
    const char* chroma = &bytes[chromaOffsetOf(x, y)];
    return colourOfYuv(*pixel, chroma[0], chroma[format_ == PixelFormat::Yuyv ? 2 : 1]);
  }
  const auto level = [&](std::size_t index) {
    return (channels_[index].valueIn(pixel) - black_) * gain_;
  };
  if (format_ == PixelFormat::Grey) return kOpaque | levelOf(level(0)) * 0x010101;
  return colourOf(level(0), level(1), level(2));
}

std::vector<std::uint32_t> drawPicture(const Contents& contents, const PixelGrid& grid,
                                       const PictureView& view, std::span<const PictureMark> marks,
                                       bool isFaint, const std::stop_token& stop) {
  const std::vector<Stretch> columns = stretchesOf(view.x, view.scale, view.width, grid.width());
  const std::vector<Stretch> rows = stretchesOf(view.y, view.scale, view.height, grid.height());
  std::vector<std::uint32_t> pixels(columns.size() * rows.size());
  for (std::size_t y = 0; y < rows.size(); ++y) {
    if (stop.stop_requested()) throw Cancelled();
    if (rows[y].end == 0) continue;
    const std::span line(pixels.data() + y * columns.size(), columns.size());
    for (std::size_t x = 0; x < columns.size(); ++x) {
      if (columns[x].end == 0 || !grid.has(columns[x].begin, rows[y].begin)) continue;
      line[x] = grid.colourAt(contents.bytes(), columns[x].begin, rows[y].begin);
      if (isFaint) line[x] = faint(line[x]);
    }
    for (auto mark = marks.rbegin(); mark != marks.rend(); ++mark)
      if (!mark->bytes->isEmpty()) drawMark(grid, *mark, columns, rows[y], line);
  }
  return pixels;
}

}  // namespace bufscope
