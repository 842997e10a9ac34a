#pragma once

#include <optional>
#include <string>
#include <utility>

#include "model/rules/findings.h"

// What the bytes and the probe show. An empty answer means that it may still come.
namespace bufscope {

std::optional<wire::MapMemory> mapMemoryOf(const Memory& memory, const EvidenceWait& waited);
/// Whether what the host reads of it is what kernels have written.
std::optional<bool> showsDevice(const Memory& memory, const EvidenceWait& waited);
/// Whether the conditions hold on which a fact was told.
std::optional<bool> isConfirmed(const Observation& seen, const EvidenceWait& waited);

/// Makes Write of a "may write" whose bytes were seen to change, and Read of one whose were not.
std::optional<Access> accessOf(const Command& command, const Use& use, const EvidenceWait& waited);
/// Whether any launch of the kernel has been seen to change that parameter.
bool isSeenToWrite(const Command& command, const Use& use);

/// A guard tells of each page, so one access may come as a run of observations.
class LastAccess {
 public:
  /// Whether this only continues the one before. If not, it takes that one's place.
  bool isContinuedBy(std::uint64_t command, std::uint32_t site = 0) {
    const std::pair access(command, site);
    return std::exchange(last_, access) == access;
  }

 private:
  std::pair<std::uint64_t, std::uint32_t> last_;
};

/// With that title and the fix for a camera, if one made the change.
Explanation withCamera(Explanation text, const Observation& seen, std::string title);

/// "The host writes OBJECT, at byte 36,004,", to be followed by when.
std::string accessText(const Observation& seen, std::string_view object);

}  // namespace bufscope
