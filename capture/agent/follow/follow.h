#pragma once

#include <span>

#include "capture/agent/opencl.h"
#include "capture/agent/settings.h"

// What the hooks tell the content checks and the emulation, apart from enqueues and memory objects.
// None needs a lock, and all do nothing under --check calls without emulation.
namespace bufscope::agent {

class Call;
struct Route;

inline bool followsMemory() { return checksContents() || emulates(); }

/// Around every call's hook.
void beforeHook(Call& call);
void afterHook(Call& call);
bool hasUnsetUserEvents();

// The ways in which a program learns that commands are complete. Each comes before the record
// that tells the tracker so.
void learnOfEvents(std::span<const cl_event> events);
/// Under emulation. It asks the driver, since some give times for one that has not ended.
void learnIfComplete(const Route& route, cl_event event);
/// Forwards clFinish.
void finishAndLearn(Call& call);
void learnOfDestruction(cl_mem memory);

void followExit();
void stopFollowingInChild();

}  // namespace bufscope::agent
