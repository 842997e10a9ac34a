#include "capture/probe/behaviour_experiments.h"

#include <poll.h>

#include <atomic>
#include <functional>
#include <stdexcept>

#include "capture/probe/profiling_experiment.h"
#include "capture/wire/clock.h"

namespace bufscope::probe {
namespace {

using wire::Observed;

/// Far longer than a call that only enqueues.
constexpr std::uint64_t kBusyTime = 15 * wire::kMillisecond;
/// A large GPU needs about this much.
constexpr std::uint64_t kGreatestEffort = std::uint64_t{1} << 36;
constexpr int kTries = 4;

cl_mem smallBuffer(const Bench& bench) {
  return make(bench.driver.clCreateBuffer, bench.context, CL_MEM_READ_WRITE, sizeof(Marks),
              nullptr);
}

/// Rusticl 22.3's clFinish can return early, and a blocking read cannot.
void drain(const Bench& bench, cl_mem buffer, cl_event* event = nullptr) {
  Marks marks{};
  check(bench.driver.clEnqueueReadBuffer(bench.queue, buffer, CL_TRUE, 0, marks.size(),
                                         marks.data(), 0, nullptr, event));
  check(bench.driver.clFinish(bench.queue));
}

/// Makes calls behind a slow kernel. One that returns before the kernel ends has not blocked.
class BusyQueue {
 public:
  explicit BusyQueue(const Bench& bench) : bench_(bench), buffer_(smallBuffer(bench)) {
    // Twice, so that one hiccup does not pass for a slow kernel.
    while (effort_ < kGreatestEffort && !(isSlow() && isSlow())) effort_ *= 4;
  }

  cl_mem buffer() const { return buffer_; }

  Observed blocks(const std::function<void()>& call) {
    Observed found = tryBehindKernel(call);
    // On a loaded machine the kernel may have seemed slower than it is.
    for (int i = 0; i < 2 && found == Observed::Unknown && effort_ < kGreatestEffort; ++i) {
      effort_ *= 4;
      found = tryBehindKernel(call);
    }
    return found;
  }

 private:
  Observed tryBehindKernel(const std::function<void()>& call) const {
    int outlasted = 0;
    for (int i = 0; i < kTries; ++i) {
      cl_event kernel = bench_.keepBusy(buffer_, effort_);
      const bool ranBefore = isPending(kernel);
      const std::uint64_t start = wire::now();
      call();
      const bool tookLong = wire::now() - start > kBusyTime / 4;
      const bool runsAfter = isPending(kernel);
      drain(bench_, buffer_);
      bench_.driver.clReleaseEvent(kernel);
      // The time too, since an event's status may lag behind a call that has waited.
      if (runsAfter && !tookLong) return Observed::No;
      if (ranBefore && tookLong && !runsAfter) ++outlasted;
    }
    return outlasted == kTries ? Observed::Yes : Observed::Unknown;
  }

  bool isSlow() const {
    const std::uint64_t start = wire::now();
    cl_event kernel = bench_.keepBusy(buffer_, effort_);
    drain(bench_, buffer_);
    bench_.driver.clReleaseEvent(kernel);
    return wire::now() - start >= kBusyTime;
  }

  bool isPending(cl_event event) const {
    cl_int status = CL_COMPLETE;
    check(bench_.driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                       &status, nullptr));
    return status > CL_COMPLETE;
  }

  const Bench& bench_;
  cl_mem buffer_;
  std::uint64_t effort_ = 64;
};

void findBlocking(const Bench& bench, wire::Behaviour& behaviour) {
  const Driver& driver = bench.driver;
  BusyQueue busy(bench);
  // A transfer may still be under way when a refused step leaves this function.
  static Marks marks{};
  behaviour.readsBlock = busy.blocks([&] {
    check(driver.clEnqueueReadBuffer(bench.queue, busy.buffer(), CL_FALSE, 0, marks.size(),
                                     marks.data(), 0, nullptr, nullptr));
  });
  behaviour.writesBlock = busy.blocks([&] {
    check(driver.clEnqueueWriteBuffer(bench.queue, busy.buffer(), CL_FALSE, 0, marks.size(),
                                      marks.data(), 0, nullptr, nullptr));
  });
  // Kernels only read this buffer, so its maps for reading may stay open.
  behaviour.mapsBlock = busy.blocks([&] {
    make(driver.clEnqueueMapBuffer, bench.queue, busy.buffer(), CL_FALSE, CL_MAP_READ, 0,
         marks.size(), 0, nullptr, nullptr);
  });
}

Observed eventsHoldBuffers(const Bench& bench) {
  const Driver& driver = bench.driver;
  if (driver.clSetMemObjectDestructorCallback == nullptr) return Observed::Unknown;
  static std::atomic<bool> destroyed;
  // Drivers tidy up on other threads, or at the next command.
  const auto goes = [&bench] {
    for (int i = 0; i < 20 && !destroyed; ++i) {
      drain(bench, bench.seen);
      poll(nullptr, 0, 5);
    }
    return destroyed.load();
  };
  cl_mem buffer = smallBuffer(bench);
  check(driver.clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void*) { destroyed = true; }, nullptr));
  cl_event event = nullptr;
  drain(bench, buffer, &event);
  cl_uint count = 0;
  check(driver.clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof count, &count, nullptr));
  check(driver.clReleaseMemObject(buffer));
  const bool wentAtOnce = goes();
  check(driver.clReleaseEvent(event));
  if (wentAtOnce) return Observed::No;
  if (goes()) return Observed::Yes;
  // The driver puts destructors off for longer than this, so its own count has to do.
  return count == 1 ? Observed::No : Observed::Unknown;
}

}  // namespace

wire::Behaviour findBehaviour(const Bench& bench) {
  wire::Behaviour behaviour;
  try {
    findProfilingBehaviour(bench, behaviour);
    findBlocking(bench, behaviour);
    behaviour.eventsHoldBuffers = eventsHoldBuffers(bench);
  } catch (const std::runtime_error&) {
    return behaviour;
  }
  return behaviour;
}

}  // namespace bufscope::probe
