// What the content check keeps on host memory. All need the memory lock.
#pragma once

#include <vector>

#include "capture/agent/hashing/budget.h"
#include "capture/agent/hashing/checksum.h"
#include "capture/agent/memory/storage.h"

namespace bufscope::agent {

/// On an array or a mapped region.
struct AreaWatch {
  /// A launch that may write it, by the parameter that it is bound to.
  struct Launch {
    std::uint64_t command = 0;
    std::uint32_t stack = 0;
    std::uint32_t parameter = 0;
    Range offsets;
  };

  explicit AreaWatch(const Rows& host) : print(host) {}

  Checksum print;
  std::vector<Launch> launches;

  // For a mapped region.
  bool filledByTransfer = false;  ///< Or by other means that are not to be blamed on the host.
  std::uint64_t closedAt = 0;
  bool touchedInFlight = false;
  bool wasRetiredAtLaunch = false;  ///< At each of `launches`.
  bool touched = false;             ///< What the next comparison would find has been told already.
};

inline AreaWatch& watchOn(const Area& area) { return area.attached.get<AreaWatch>(area.host); }

/// For a pass over its memory.
Checksum& printOf(const Storage& storage, const Area& area);
/// Whether two looks at its host memory within one call must see the same bytes.
bool isStillWithinCall(const Storage& storage);

/// Something has been found in it, so it gets more attention.
void noteFindingIn(const Storage& storage);
Allowance allowanceFor(const Storage& storage, bool early);
/// What a change in its host memory may be, if not the host's write.
std::uint64_t doubtsAbout(const Storage& storage);

}  // namespace bufscope::agent
