#pragma once

#include <QString>
#include <optional>
#include <stop_token>
#include <vector>

#include "views/shared/overview.h"
#include "views/shared/selection.h"

// Going from one thing to the next in time.
namespace bufscope {

enum class Direction : std::uint8_t { Back, Forward };

struct SeekStart {
  Selection selection;  ///< The search goes on from here, if that is a moment.
  Time time = 0;        ///< Otherwise from here.
  Direction direction = Direction::Forward;
};

/// The nearest span or mark on the tracks of one lane.
std::optional<Selection> seekInLane(Session& session, const Overview& overview,
                                    const std::vector<TrackId>& tracks, const SeekStart& start,
                                    const std::stop_token& stop);

/// The nearest kernel, call, buffer or finding whose name or file holds `text`. At one end of the
/// run it goes on from the other.
std::optional<Selection> seekText(Session& session, const Overview& overview, const QString& text,
                                  const SeekStart& start, const std::stop_token& stop);

}  // namespace bufscope
