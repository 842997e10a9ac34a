#include "model/replay/replay.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "capture/wire/record.h"
#include "model/diff/launch_pair.h"
#include "model/replay/job_plan.h"
#include "model/replay/replay_process.h"

namespace bufscope {
namespace {

class Replayer {
 public:
  Replayer(Session& session, const ReplayOptions& options)
      : session_(session), options_(options), process_({options.replayer, options.device}) {
    const auto names = wire::Record{.text = process_.greeting()}.textParts(3);
    result_.device = {{}, std::string(names[0]), std::string(names[1]), std::string(names[2])};
    result_.contents = {.tolerance = options.tolerance, .isAsked = true};
  }

  Replay run() {
    const std::vector<SnapshotEntry> entries = session_.snapshots().all();
    const std::vector<DeviceInfo> devices = session_.devices();
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if (options_.progress)
        options_.progress(static_cast<double>(index) / static_cast<double>(entries.size()));
      const RunLaunch launch{session_, session_.snapshots().at(entries[index].call)};
      const auto device = std::ranges::find(devices, launch.snapshot.device, &DeviceInfo::id);
      if (device != devices.end())
        result_.contents.remark(
            deviceText(*device) == deviceText(result_.device)
                ? fmt::format("It was recorded and replayed on {}.", deviceText(*device))
                : fmt::format(
                      "The device or its driver differs: recorded on {}, and replayed on {}.",
                      deviceText(*device), deviceText(result_.device)));
      try {
        replayLaunch(launch);
      } catch (const NotReplayable& failure) {
        result_.contents.passOver(
            fmt::format("{} was not replayed, since {}", launch.snapshot.kernel, failure.what()));
      }
    }
    return std::move(result_);
  }

 private:
  /// Gives each memory's results.
  std::vector<Contents> execute(const SnapshotInfo& snapshot) {
    const std::filesystem::path& folder = process_.clearFolder();
    process_.run(encode(writeJob(session_, snapshot, folder)), options_.timeLimit);
    std::vector<Contents> results(snapshot.memories.size());
    for (std::size_t index = 0; index < results.size(); ++index) {
      const wire::KeptMemory& memory = snapshot.kept.memories[index];
      if (memory.isDeclaredInput) continue;
      const posix::Descriptor file(
          open((folder / ReplayJob::resultFile(index)).c_str(), O_RDONLY | O_CLOEXEC));
      std::string bytes(memory.size, '\0');
      if (posix::readUpTo(file.get(), bytes.data(), bytes.size()) != bytes.size())
        throw NotReplayable("its results could not be read");
      results[index] = Contents(std::move(bytes));
    }
    return results;
  }

  static bool add(ContentsDiff& diff, const RunLaunch& launch,
                  const std::vector<Contents>& results) {
    KnownErrors none;
    const auto sidesOf = [&](const MemoryPair& pair) {
      const Side recorded = launch.resultOf(pair.before);
      return std::pair(recorded, Side{results[pair.after], recorded.earlier});
    };
    return addResults(diff, launch.snapshot, launch.snapshot, sidesOf, none, {});
  }

  void replayLaunch(const RunLaunch& launch) {
    ContentsDiff& diff = result_.contents;
    const auto isRaced = [](const SnapshotMemory& memory) {
      return memory.history.isRaced && memory.history.reading != Likelihood::Never;
    };
    if (std::ranges::any_of(launch.snapshot.memories, isRaced))
      throw NotReplayable("another command may have written one of its inputs at the same time");
    std::vector<Contents> results = execute(launch.snapshot);
    ContentsDiff trial{diff.tolerance};
    if (diff.divergence || !add(trial, launch, results)) return void(add(diff, launch, results));

    // An earlier kernel may have damaged the process, where kernels run on the CPU.
    process_.end();
    const std::vector<Contents> first = std::exchange(results, execute(launch.snapshot));
    const bool isSteady =
        std::ranges::equal(first, results, {}, &Contents::bytes, &Contents::bytes);
    if (add(diff, launch, results) && diff.divergence && !isSteady)
      diff.divergence->notes.emplace_back(
          "Two replays here differ from one another too. The kernel may have a race, use atomics, "
          "or read outside its buffers.");
  }

  Session& session_;
  const ReplayOptions& options_;
  ReplayProcess process_;
  Replay result_;
};

}  // namespace

Replay replay(Session& session, const ReplayOptions& options) {
  if (session.snapshots().isEmpty())
    throw Error("the session has no snapshots to replay; record it with --snapshots 2");
  return Replayer(session, options).run();
}

}  // namespace bufscope
