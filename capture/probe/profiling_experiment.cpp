#include "capture/probe/profiling_experiment.h"

#include <algorithm>

#include "capture/wire/clock.h"

namespace bufscope::probe {
namespace {

constexpr int kLaunchesInBurst = 32;
constexpr int kBursts = 9;
/// Stamping a command takes a few microseconds, and a round trip to a GPU ten times that or more.
constexpr std::uint64_t kRoundTrip = 40'000;

bool hasTimes(const Driver& driver, cl_event event) {
  cl_ulong end = 0;
  return driver.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end,
                                        nullptr) == CL_SUCCESS &&
         end != 0;
}

/// The time of one of many tiny launches that the driver is free to submit together.
std::uint64_t timeBurst(const Bench& bench, cl_mem scratch, bool* gaveTimes = nullptr) {
  const std::uint64_t start = wire::now();
  for (int i = 1; i < kLaunchesInBurst; ++i)
    bench.driver.clReleaseEvent(bench.keepBusy(scratch, 1));
  cl_event last = bench.keepBusy(scratch, 1);
  Marks marks{};
  check(bench.driver.clEnqueueReadBuffer(bench.queue, scratch, CL_TRUE, 0, marks.size(),
                                         marks.data(), 0, nullptr, nullptr));
  const std::uint64_t elapsed = wire::now() - start;
  if (gaveTimes != nullptr) *gaveTimes |= hasTimes(bench.driver, last);
  bench.driver.clReleaseEvent(last);
  return elapsed / kLaunchesInBurst;
}

}  // namespace

void findProfilingBehaviour(const Bench& bench, wire::Behaviour& behaviour) {
  using wire::Observed;
  const Driver& driver = bench.driver;
  if (driver.clGetEventProfilingInfo == nullptr) return;
  Bench profiled = bench;
  profiled.queue =
      driver.clCreateCommandQueue(bench.context, driver.device, CL_QUEUE_PROFILING_ENABLE, nullptr);
  if (profiled.queue == nullptr) {
    behaviour.givesTimes = Observed::No;
    return;
  }
  cl_mem scratch =
      make(driver.clCreateBuffer, bench.context, CL_MEM_READ_WRITE, sizeof(Marks), nullptr);
  // In turn, and the best of each, since other work on the machine only ever adds time.
  std::uint64_t without = UINT64_MAX;
  std::uint64_t with = UINT64_MAX;
  bool gaveTimes = false;
  const std::uint64_t deadline = wire::now() + wire::kSecond;
  for (int i = 0; i < kBursts && (i < 3 || wire::now() < deadline); ++i) {
    without = std::min(without, timeBurst(bench, scratch));
    with = std::min(with, timeBurst(profiled, scratch, &gaveTimes));
  }
  behaviour.givesTimes = gaveTimes ? Observed::Yes : Observed::No;
  behaviour.profilingSerialises =
      with > without + std::max(kRoundTrip, without / 2) ? Observed::Yes : Observed::No;
}

}  // namespace bufscope::probe
