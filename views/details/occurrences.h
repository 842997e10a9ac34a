#pragma once

#include <optional>
#include <stop_token>

#include "views/shared/overview.h"
#include "views/shared/selection.h"

namespace bufscope {

/// A point up to which a finding's marks have been counted, so that the next count starts there.
struct OccurrenceAnchor {
  FindingId finding{};
  Time time = 0;
  std::uint64_t before = 0;
};

/// Where a selection lies among the marks of its finding.
struct Occurrences {
  /// "3 of 120", or "3–4 of 120" where one call made the mistake twice.
  QString text() const;

  std::uint64_t before = 0;
  std::uint64_t here = 0;
  std::uint64_t total = 0;
  std::optional<Selection> previous;
  std::optional<Selection> next;
  OccurrenceAnchor anchor;
};

Occurrences findOccurrences(Session& session, const Overview& overview, const Selection& selection,
                            OccurrenceAnchor anchor, const std::stop_token& stop);

}  // namespace bufscope
