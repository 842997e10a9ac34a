#pragma once

#include "capture/agent/driver/own_calls.h"
#include "capture/agent/record/call.h"

// A write that does not block is held back, so that the driver reads its source as late as it may:
// when the program does anything by which it could learn that the write is done.
namespace bufscope::agent {

/// Gives the gate for the write to wait on, or null. It opens by itself after a short while, for
/// programs that wait in ways that the agent cannot see.
GatePtr holdBackWrite(const Route& route, cl_context context);
/// Whether writes can stay held back during this call.
bool letsWritesWait(const Call& call);
void letWritesGo();

void forgetWritesInChild();

}  // namespace bufscope::agent
