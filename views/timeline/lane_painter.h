#pragma once

#include <vector>

#include "views/timeline/scene.h"

namespace bufscope {

/// Knows one kind of lane. `index` is that of LaneId.
class LanePainter {
 public:
  virtual ~LanePainter() = default;

  virtual int height(const Overview& overview, std::size_t index) const = 0;
  virtual std::vector<TrackId> tracks(const Overview& overview, std::size_t index) const = 0;
  virtual void paintHeader(Canvas& canvas, std::size_t index, const QRectF& area) const = 0;
  virtual void paintBody(Canvas& canvas, std::size_t index, const QRectF& area) const = 0;

 protected:
  static constexpr double kHeaderMargin = 12;

  /// The nth line of text in a header. Line 0 is for the lane's name.
  static QRectF headerLine(const QRectF& area, int line) {
    return {area.left() + kHeaderMargin, area.top() + 7 + 17 * line,
            area.width() - kHeaderMargin - 8, 18};
  }
};

const LanePainter& threadLanePainter();
const LanePainter& queueLanePainter();
const LanePainter& eventsLanePainter();
const LanePainter& bufferLanePainter();

inline const LanePainter& painterFor(LaneKind kind) {
  switch (kind) {
    case LaneKind::Thread:
      return threadLanePainter();
    case LaneKind::Queue:
      return queueLanePainter();
    case LaneKind::LiveEvents:
      return eventsLanePainter();
    case LaneKind::Buffer:
      break;
  }
  return bufferLanePainter();
}

}  // namespace bufscope
