#pragma once

#include "capture/agent/entry/routes.h"
#include "capture/agent/follow/command.h"
#include "capture/wire/facts.h"

// Under emulation the host's memory never shows what a kernel does. So the agent reads some
// arguments from the device, before and after the launch, on the program's own queue.
namespace bufscope::agent {

struct Readback {
  /// A load from the array, and the bytes that it got.
  struct Load {
    wire::Fact fact;
    std::vector<char> seen;
  };

  std::uint64_t command = 0;
  std::uint32_t parameter = 0;
  cl_mem handle = nullptr;
  Range offsets;
  cl_command_queue inOrderQueue = nullptr;
  PagesPtr before;
  PagesPtr after;
  bool enqueued = false;
  bool amongOthers = false;
  bool finished = false;
  std::vector<Load> loads;
};
using ReadbackPtr = std::shared_ptr<Readback>;
using Readbacks = std::vector<ReadbackPtr>;

/// Needs the memory lock, after beginUse().
Readbacks planReadbacks(const Command& command, bool mayRead);
/// Adds what the launch must wait for to `waits`. The caller releases those events.
void readBefore(const Route& route, const Command& launch, const Readbacks& readbacks,
                std::vector<cl_event>& waits);
/// Gives those that were enqueued.
Readbacks readAfter(const Route& route, const Command& launch, const Readbacks& readbacks,
                    cl_event launched);
/// Needs the memory lock. Tells what the kernel did, the first time.
void finishReadback(Readback& readback);

}  // namespace bufscope::agent
