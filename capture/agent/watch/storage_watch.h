#pragma once

#include "capture/agent/follow/command.h"

// Fingerprints a storage's host memory while only the host can change it, and compares before
// anything else may. All need the memory lock.
namespace bufscope::agent {

/// Before the command is forwarded, and once it is known complete or was refused.
void beginUse(Command& command, Use& use);
void endUse(const Use& use);
/// A transfer is about to read or write host memory, which may be a storage's.
void noteHostSide(const Command& transfer);
/// One that is refused touches none of it.
void noteHostSideAccepted(const Command& transfer);
/// Something that the agent does not see may use it from now on.
void stopFollowing(Storage& storage, wire::Limit why);

/// Takes the fingerprints that have become possible.
void settle(Storage& storage, bool early);
/// In place of settle(), when the driver may not be as done as it says.
void leaveUnsettled(Storage& storage);

void lookAtRetired(Storage& storage, bool early);
void forgetRetiredAt(Storage& storage, Range range);

}  // namespace bufscope::agent
