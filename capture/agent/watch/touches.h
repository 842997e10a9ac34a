#pragma once

#include "capture/agent/follow/command.h"

// For --check access: what is guarded, and what a touch of it means. All need the memory lock, and
// do nothing at a lower level.
namespace bufscope::agent {

/// Makes its guards what its state calls for.
void guard(Storage& storage);
/// Lets the driver at a transfer's host side, and keeps the host from it.
void guardHostSide(Command& transfer);
void unguardHostSide(Command& transfer);

/// The device's copy is about to get bytes that the array lacks.
void noteDeviceWrite(const Command& command, const Use& use, std::shared_ptr<Readback> readback);
/// A command that brings the array up to date is known complete.
void noteArrayRefreshed(const Command& command, const Use& use);
/// The array is the source of a write, and may be older than the device's copy.
void noteLoadByTransfer(Storage& storage, const Command& transfer);
/// The command was refused.
void noteNothingWritten(const Command& command, const Use& use);
/// Judges the loads that were made before it was known what the kernel wrote.
void judgeLoads(Readback& readback);

}  // namespace bufscope::agent
