#pragma once

#include <QString>
#include <optional>
#include <vector>

#include "views/timeline/scene.h"

namespace bufscope {

/// Knows one kind of lane.
class LanePainter {
 public:
  virtual ~LanePainter() = default;

  virtual QString name(const Overview& overview, const Lane& lane) const = 0;
  virtual int height(const Overview& overview, const Lane& lane) const = 0;
  virtual std::vector<TrackId> tracks(const Overview& overview, const Lane& lane) const = 0;
  /// How far below the lane's top its main row has its middle. Arrows end there.
  virtual double axis(const Overview& /*overview*/, const Lane& lane) const {
    return lane.height / 2.0;
  }
  virtual void paintHeader(Canvas& canvas, const Lane& lane, const QRectF& area) const = 0;
  virtual void paintBody(Canvas& canvas, const Lane& lane, const QRectF& area) const = 0;

 protected:
  static constexpr int kLineLaneHeight = 29;
};

const LanePainter& threadLanePainter();
const LanePainter& queueLanePainter();
const LanePainter& eventsLanePainter();
const LanePainter& bufferLanePainter();
const LanePainter& foldLanePainter();
const LanePainter& noBuffersLanePainter();

inline const LanePainter& painterFor(LaneKind kind) {
  switch (kind) {
    case LaneKind::Thread:
      return threadLanePainter();
    case LaneKind::Queue:
      return queueLanePainter();
    case LaneKind::LiveEvents:
      return eventsLanePainter();
    case LaneKind::Buffer:
      return bufferLanePainter();
    case LaneKind::NoBuffers:
      return noBuffersLanePainter();
    default:
      return foldLanePainter();
  }
}

}  // namespace bufscope
