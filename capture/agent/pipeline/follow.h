#pragma once

#include <functional>
#include <span>

#include "capture/agent/base/opencl.h"

// What the hooks tell the checkers, apart from enqueues and memory objects. None needs a lock, and
// all do nothing if there is no checker.
namespace bufscope::agent {

class Call;
struct Route;

/// Around every call's hook.
void beforeHook(Call& call);
void afterHook(Call& call);

// The ways in which a program learns that commands are complete. Each comes before the record
// that tells the tracker so.
void learnOfEvents(std::span<const cl_event> events);
/// Runs the program's callback, now or once the checkers are done with the command.
void learnByCallback(cl_event event, bool succeeded, const std::function<void()>& callback);
/// For exact completion. It asks the driver, since some give times for one that has not ended.
void learnIfComplete(const Route& route, cl_event event);
/// Forwards clFinish.
void finishAndLearn(Call& call);
void learnOfDestruction(cl_mem memory);

void followExit();
void stopFollowingInChild();

}  // namespace bufscope::agent
