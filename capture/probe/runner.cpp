#include "capture/probe/runner.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "capture/probe/answer.h"
#include "capture/probe/plan.h"
#include "capture/probe/worker_process.h"

namespace bufscope::probe {
namespace {

using Clock = std::chrono::steady_clock;
using wire::ProbeEnding;

/// Writes this small reach a pipe whole.
std::optional<Answer> nextAnswer(WorkerProcess& worker) {
  const std::string bytes = worker.receive(sizeof(Answer));
  if (bytes.size() != sizeof(Answer)) return std::nullopt;
  Answer answer;
  std::memcpy(&answer, bytes.data(), sizeof answer);
  return answer;
}

wire::AliasExperiment experimentOf(const MemoryConfig& config, const Answer& answer) {
  return {.flags = config.flags,
          .isImage = config.isImage(),
          .bytes = config.bytes,
          .alignment = config.alignment,
          .memory = answer.memory,
          .neededEviction = answer.neededEviction != 0,
          .allocator = config.allocator,
          .sharing = answer.sharing,
          .pointerStays = answer.pointerStays,
          .mapCost = answer.mapCost,
          .unmapCost = answer.unmapCost,
          .driverSays = {answer.driverSays.begin(), std::ranges::find(answer.driverSays, '\0')}};
}

}  // namespace

std::chrono::seconds timeLimit() {
  const char* chosen = std::getenv("BUFSCOPE_PROBE_SECONDS");
  const long value = chosen != nullptr ? std::strtol(chosen, nullptr, 10) : 0;
  return std::chrono::seconds(value > 0 ? std::min(value, 3600L) : 30);
}

wire::ProbeResult measure(const DeviceName& name, const DriverSetup& setup,
                          std::chrono::milliseconds limit,
                          const std::function<bool()>& shouldSkip) {
  const auto deadline = Clock::now() + limit;
  const std::vector<MemoryConfig> plan = plannedConfigs();
  wire::ProbeResult result{name.device, name.platform, name.driverVersion};
  // One for each configuration, and then that of the behaviour. SVM and imports are left out unless
  // tried.
  std::vector<Answer> answers(plan.size() + 1);
  for (std::size_t i = 0; i < plan.size(); ++i)
    answers[i].isOffered = plan[i].allocator == wire::Allocator::Create;

  std::optional<WorkerProcess> worker;
  bool ready = false;
  for (std::size_t next = 0; next < answers.size();) {
    const bool skipped = shouldSkip();
    if (skipped || Clock::now() >= deadline) {
      result.ending = skipped ? ProbeEnding::Skipped : ProbeEnding::TimedOut;
      break;
    }
    if (!worker)
      worker.emplace(
          std::vector{std::to_string(next), name.device, name.platform, name.driverVersion}, setup);
    const auto exit = worker->exit();
    if (const auto answer = nextAnswer(*worker)) {
      if (std::exchange(ready, true))
        answers[next++] = *answer;
      else
        result.memcpyNanosecondsPerMiB = answer->memcpyCost;
    } else if (exit) {
      result.ending =
          exit == WorkerProcess::Exit::GaveUp ? ProbeEnding::Unusable : ProbeEnding::Crashed;
      if (!std::exchange(ready, false) || next == plan.size()) break;
      worker.reset();
      answers[next].isOffered = true;
      // Its kin would most likely bring the driver down again.
      const MemoryConfig& fatal = plan[next];
      while (next < plan.size() && plan[next].isSameKindAs(fatal)) ++next;
    }
  }
  for (std::size_t i = 0; i < plan.size(); ++i)
    if (answers[i].isOffered) result.aliasing.push_back(experimentOf(plan[i], answers[i]));
  result.behaviour = answers.back().behaviour;
  return result;
}

}  // namespace bufscope::probe
