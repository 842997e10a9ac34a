#include "model/simulation/simulation.h"

#include "model/replay/job_layout.h"

namespace bufscope {
namespace {

using std::chrono::nanoseconds;

// As multiples of the time for one launch.
constexpr int kSiteTimes = 3;
constexpr int kRunTimes = 60;
constexpr int kSamplesInLaunchTime = 8;

}  // namespace

void Simulation::checkInstalled(const std::filesystem::path& simulator) try {
  const ReplayProcess trial({simulator});
} catch (const std::runtime_error& error) {
  throw Error(
      std::filesystem::exists(simulator)
          ? std::string("--check kernels cannot start Oclgrind; install the packages that bufscope "
                        "depends on (") +
                error.what() + ")"
          : "--check kernels needs Oclgrind, and this bufscope was built without liboclgrind-dev");
}

std::string Simulation::run(const TracedLaunch& launch, std::vector<UndefinedBytes> undefined) {
  // Compiling, and a simulator that gets little of a busy machine.
  constexpr std::chrono::minutes kPatience(2);
  constexpr std::chrono::seconds kLeastLaunchTime(10);
  // A short time for each launch should not leave later ones out.
  const nanoseconds unit = std::max<nanoseconds>(options_.launchTime, kLeastLaunchTime);
  nanoseconds& atSite = spentAt_[{launch.command->call.stack, launch.kept.kernel}];
  if (options_.isToStop()) throw NotReplayable("the analysis was stopped");
  if (spent_ / kRunTimes > unit || atSite / kSiteTimes > unit)
    throw NotReplayable(
        "earlier launches have used up the time. A longer --kernel-time gives more");

  if (!process_) process_.emplace(std::vector<std::string>{options_.simulator}, options_.isToStop);
  const ReplayJob job = inputs_.writeJob(launch, process_->clearFolder());
  const std::uint64_t whole = options_.launchTime.count();
  const std::uint64_t sample = whole / kSamplesInLaunchTime;
  const TraceRequest request{encode(job),
                             std::move(undefined),
                             options_.quotesSource,
                             options_.isForeign,
                             sample,
                             launch.isRepeat ? 2 * sample : whole};
  const auto start = std::chrono::steady_clock::now();
  const auto charge = [&](nanoseconds cost) {
    atSite += cost;
    spent_ += cost;
  };
  try {
    std::string answer = process_->run(
        encode(request),
        std::chrono::ceil<std::chrono::milliseconds>(10 * options_.launchTime + kPatience));
    charge(nanoseconds(decodeLaunchTrace(answer).value_or(LaunchTrace()).cost));
    return answer;
  } catch (const NotReplayable& failure) {
    charge(std::chrono::steady_clock::now() - start);
    throw;
  }
}

std::string Simulation::trace(const TracedLaunch& launch, std::vector<UndefinedBytes> undefined) {
  constexpr std::size_t kLongestReason = 400;
  std::string encoded;
  try {
    encoded = run(launch, std::move(undefined));
  } catch (const std::runtime_error& failure) {
    encoded = encode(LaunchTrace{.gap = std::string(failure.what()).substr(0, kLongestReason)});
  }
  if (process_) process_->clearFolder();
  inputs_.forget(launch);
  return encoded;
}

}  // namespace bufscope
