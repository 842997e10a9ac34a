#pragma once

#include <deque>
#include <map>

#include "model/track/device_events.h"
#include "model/track/observer.h"
#include "model/track/process.h"
#include "model/track/shared_places.h"

namespace bufscope {

/// Joins one process's cache requests and camera frames to the objects that share their memory.
class DeviceTracker {
 public:
  /// `moments` counts the calls of the session, and the holds with them.
  DeviceTracker(Process& process, Observers& observers, std::uint64_t& moments)
      : process_(process), observers_(observers), moments_(moments) {}

  /// A CacheRequest, FrameQueued or FrameReturned record.
  void add(const wire::Record& record, Interval when);
  /// After the other trackers have had it.
  void end(const Call& call, const wire::Record& outputs);
  /// Says which frame the host has touched, or which one a camera was filling where bytes changed.
  void addCameraTo(Observation& seen) const;
  void close();

 private:
  struct Frame {
    SharedPlace place;
    std::uint64_t index = 0;
    Moment queued;
    std::vector<CameraHold> holds;
  };
  struct Unplaced {
    SharedPlace place;
    CacheRequest request;
  };

  Moment momentOf(const wire::Record& record, Time time) const;
  void addRequest(const wire::Record& record, Interval when);
  /// False if no object is known to lie there.
  bool place(const Unplaced& unplaced);
  void link(Frame& frame, Time since);
  void giveBack(std::uint64_t id, Frame& frame, Time time);
  void announce(std::uint64_t id, const Frame& frame);

  Process& process_;
  Observers& observers_;
  std::uint64_t& moments_;
  SharedPlaces places_;
  std::map<std::uint64_t, Frame> frames_;
  /// A driver's request comes before the call returns that says whose memory it is.
  std::deque<Unplaced> unplaced_;
};

}  // namespace bufscope
