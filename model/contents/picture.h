#pragma once

#include <array>
#include <span>

#include "model/contents/marks.h"

// Contents as a picture. Colours are 0xAARRGGBB.
namespace bufscope {

enum class PixelFormat : std::uint8_t { Grey, Rgb, Rgba, Bgr, Bgra, Yuyv, Nv12 };
inline constexpr std::array<std::string_view, 7> kPixelFormatNames{"grey", "rgb",  "rgba", "bgr",
                                                                   "bgra", "yuyv", "nv12"};

struct PictureShape {
  bool operator==(const PictureShape&) const = default;

  PixelFormat format{};
  std::uint64_t width = 1;
  std::size_t component = 0;  ///< The one that is shown in grey.
};

/// From an image's own shape, or from the launch's sizes, its scalars and the buffer's name.
PictureShape guessShape(const SnapshotInfo& snapshot, std::size_t memory, const ValueType& type);

/// Where the pixels of one shape lie in so many bytes.
class PixelGrid {
 public:
  PixelGrid(const ValueType& type, const PictureShape& shape, std::uint64_t bytes);

  std::uint64_t width() const { return width_; }
  /// With a last row that is cut short.
  std::uint64_t height() const { return height_; }
  std::uint64_t bytesPerPixel() const { return pixelBytes_; }
  bool has(std::uint64_t x, std::uint64_t y) const {
    return x < width_ && y * width_ + x < pixels_;
  }
  std::uint64_t offsetOf(std::uint64_t x, std::uint64_t y) const {
    return start_ + (y * width_ + x) * pixelBytes_;
  }
  /// Whether the set has a byte of the pixels from `x` up to `endX` in that row.
  bool meets(const ByteSet& set, std::uint64_t x, std::uint64_t endX, std::uint64_t y) const;

  /// Shows numbers from `least` to `most` as black to white, unless the format has its own scale.
  void setRange(double least, double most);
  std::uint32_t colourAt(std::string_view bytes, std::uint64_t x, std::uint64_t y) const;

 private:
  std::uint64_t chromaOffsetOf(std::uint64_t x, std::uint64_t y) const;

  PixelFormat format_;
  std::uint64_t width_;
  std::uint64_t start_ = 0;
  std::uint64_t pixelBytes_ = 1;
  std::uint64_t pixels_ = 0;
  std::uint64_t height_ = 0;
  std::array<Component, 3> channels_;
  double black_ = 0;
  double gain_ = 1;
};

/// The part of a picture that is drawn.
struct PictureView {
  double x = 0;  ///< Of its top left corner.
  double y = 0;
  double scale = 1;  ///< Pixels drawn for each of the picture's.
  int width = 0;
  int height = 0;
};

/// A mark colours each drawn pixel that stands for a marked byte, however far it is zoomed out.
struct PictureMark {
  const ByteSet* bytes = nullptr;
  std::uint32_t colour = 0;
};

/// Row by row, and transparent outside the picture. An earlier mark covers a later one. With
/// `isFaint` the picture itself only shows where the marks are. Throws Cancelled.
std::vector<std::uint32_t> drawPicture(const Contents& contents, const PixelGrid& grid,
                                       const PictureView& view, std::span<const PictureMark> marks,
                                       bool isFaint = false, const std::stop_token& stop = {});

}  // namespace bufscope
