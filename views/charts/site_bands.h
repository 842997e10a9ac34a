#pragma once

#include <QString>
#include <span>
#include <vector>

#include "views/shared/overview.h"

namespace bufscope {

/// The most that one site held in each of the equal columns into which a run is cut.
struct SiteBand {
  QString name;
  std::vector<std::int64_t> bytes;
};

/// `width` is that of a column. `sites` are few.
std::vector<SiteBand> bandsOf(const Overview& overview, std::span<const MemorySite> sites,
                              Time width);

}  // namespace bufscope
