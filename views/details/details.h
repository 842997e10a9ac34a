#pragma once

#include <QString>
#include <optional>
#include <vector>

#include "views/shared/overview.h"
#include "views/shared/selection.h"

namespace bufscope {

/// A place in the source that the user can turn to: a step of a story, or a frame of a stack.
struct Stop {
  QString text;
  std::optional<Frame> frame;
  Excerpt excerpt;
  std::optional<Time> time;  ///< Only steps have one.
  CallId call{};
  bool primary = false;  ///< The selection's own line.

  /// A frame's excerpt never changes.
  bool operator==(const Stop& other) const {
    return text == other.text && frame == other.frame && time == other.time &&
           primary == other.primary;
  }
};

/// All that the details pane says about a selection.
struct Details {
  std::optional<Severity> severity;
  QString heading;
  QString facts;
  QString message;
  QString fix;
  QString drivers;
  std::vector<Stop> story;
  std::vector<Stop> stack;
};

Details loadDetails(Session& session, const Overview& overview, const Selection& selection);

}  // namespace bufscope
