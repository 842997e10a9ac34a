#pragma once

#include <optional>
#include <string>

#include "model/rules/findings.h"

// What the bytes and the probe show. An empty answer means that it may still come.
namespace bufscope {

std::optional<wire::MapMemory> mapMemoryOf(const Memory& memory, const Patience& patience);
/// Whether what the host reads of it is what kernels have written.
std::optional<bool> showsDevice(const Memory& memory, const Patience& patience);
/// Whether the conditions hold on which a fact was told.
std::optional<bool> isBorneOut(const Observation& seen, const Patience& patience);

/// Makes Write of a "may write" whose bytes were seen to change, and Read of one whose were not.
std::optional<Access> accessOf(const Command& command, const Use& use, const Patience& patience);
/// Whether any launch of the kernel has been seen to change that parameter.
bool isSeenToWrite(const Command& command, const Use& use);

/// "The host writes OBJECT, at byte 36,004,", to be followed by when.
std::string accessText(const Observation& seen, std::string_view object);

}  // namespace bufscope
