#include "model/session/recording.h"

#include <algorithm>
#include <csignal>

#include <sys/resource.h>
#include <atomic>
#include <future>
#include "capture/posix/output_file.h"
#include "capture/posix/signals.h"
#include "capture/wire/clock.h"
#include "capture/wire/stream_format.h"
#include "model/data/error.h"
#include "model/programs/program_filter.h"
#include "model/remote/bundle.h"
#include "model/remote/module_cache.h"
#include "model/session/analysis.h"
#include "model/session/raw_copy.h"
#include "model/session/saving.h"
#include "model/session/target_process.h"
#include "model/session/temporary_session.h"
#include "model/stream/frames.h"
#include "model/stream/spool.h"
#include "model/stream/without_output.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;

RemoteJob jobOf(const RecordOptions& options) {
  const CaptureSettings& capture = options.capture;
  const std::vector<std::string> given = capture.arguments();
  const bool toTerminal = options.keepsOutput || isatty(STDOUT_FILENO) == 1;
  RemoteJob job{.directory = options.directory,
                .arguments = {"serve", "--take-output", toTerminal ? "terminal" : "pipe"}};
  job.arguments.insert(job.arguments.end(), given.begin(), given.end());
  job.arguments.emplace_back("--");
  job.arguments.insert(job.arguments.end(), options.command.begin(), options.command.end());
  if (capture.check == wire::CheckLevel::Kernels)
    job.bits |= link::kKernels;
  else if (capture.check)
    job.bits |= static_cast<std::uint64_t>(*capture.check) + 1;
  if (capture.emulated) job.bits |= link::kEmulate;
  if (capture.thorough) job.bits |= link::kThorough;
  if (capture.budget) job.bits |= std::uint64_t{capture.budget->share() + 1} << link::kBudgetShift;
  job.bits |= std::uint64_t{capture.snapshots} << link::kSnapshotsShift;
  return job;
}

/// The layers below report with the standard exceptions.
template <typename Job>
auto asError(Job job) {
  try {
    return job();
  } catch (const std::runtime_error& error) {
    throw Error(error.what());
  }
}

}  // namespace

struct Recording::State {
  State(const RecordOptions& options, const fs::path& destination)
      : period(options.live ? milliseconds(150) : milliseconds(500)),
        niceness(options.live ? 3 : 15),
        kernelTime(options.kernelTime),
        onCatchingUp(options.onCatchingUp),
        onFindings(options.onFindings),
        output(destination.empty() ? temporary.emplace().file() : destination,
               posix::OutputFile::IfBusy::TakeAnotherName) {
    if (options.capture.check == wire::CheckLevel::Kernels)
      Simulation::checkInstalled(findHelper("bufscope-simulator"));
    removeLogs(output.path());
    if (!temporary && RawCopy::isNeededFor(output.path())) {
      raw.emplace(output);
      draft.emplace(standIn.emplace().file());
    }
    omitsOutput = options.omitsOutput;
    keepsSource = options.symbols.keepsSource;
    SymbolOptions symbols = options.symbols;
    if (options.remote.isSet()) {
      symbols.fetch = [this](const ModuleImage& module) { return modules->fetch(module); };
      symbols.fetchScript = [this](const std::string& path) { return modules->fetchScript(path); };
    }
    try {
      analysis.emplace(file(), std::nullopt, symbols,
                       Keeping{options.maxSize, options.isForReport});
    } catch (const Error& error) {
      if (!raw) throw;
      giveUpAnalysis(error);
    }
    if (!options.remote.isSet()) {
      target = std::make_unique<TargetProcess>(options);
      return;
    }
    auto board =
        std::make_unique<RemoteTarget>(options.remote, jobOf(options), options.onLinkStatus);
    modules.emplace(*board);
    target = std::move(board);
    if (!options.keepsOutput) onOutput = posix::writeQuietly;
    if (analysis) analysis->listenToOutput(onOutput);
  }
  State(const State&) = delete;
  ~State() {
    analysis.reset();
    if (!worthKeeping) removeLogs(output.path());
  }

  const fs::path& file() const { return draft ? draft->path() : output.path(); }

  /// The raw capture goes on, and gets the room.
  void giveUpAnalysis(const Error& error) {
    analysisFailure = error.what();
    analysis.reset();
    removeLogs(file());
    std::error_code ignored;
    fs::remove(file(), ignored);
  }

  void publish() {
    if (analysis && analysis->publish(period) && onFindings) onFindings(file());
  }

  /// False if nothing after it can be trusted.
  bool take(const std::string& frame) {
    if (raw) raw->add(frame);
    try {
      if (!analysis) return true;
      if (!analysis->add(frame)) return false;
      publish();
    } catch (const Error& error) {
      if (!raw) throw;
      giveUpAnalysis(error);
    }
    return true;
  }

  /// What is left after the program's end gets a little time, since most runs need no more.
  bool isToStop(const Spool& spool) {
    if (!spool.hasEnded()) return false;
    if (streamEndedAt == 0) streamEndedAt = wire::now();
    const std::uint64_t asked = askedToEndAt;
    if (asked < streamEndedAt && !isTerminated) return false;
    return wire::now() >
           (asked < streamEndedAt ? streamEndedAt + 3 * wire::kSecond : asked + wire::kSecond);
  }

  void analyse() try {
    Spool spool(target->stream(), file().parent_path());
    FrameReader reader([&spool](void* into, std::size_t size) { return spool.read(into, size); },
                       "the output of bufscope-target");
    if (analysis) {
      analysis->setStreamVersion(reader.version());
      analysis->stopWhen([&] { return isToStop(spool); });
      analysis->simulateWith({findHelper("bufscope-simulator"), kernelTime,
                              [&] { return isToStop(spool); }, keepsSource},
                             [this] { publish(); });
    }
    const auto work = [&] {
      // The stream is spooled, so where cores are short the program can come first.
      setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
      ProgramFilter programs(
          {findHelper("bufscope-kernels"), false, [&] { return isToStop(spool); }, keepsSource});
      while (auto frame = reader.next()) {
        if (omitsOutput) frame = withoutOutput(std::move(*frame), onOutput);
        if (!std::ranges::all_of(programs.filter(std::move(*frame)),
                                 [this](const std::string& each) { return take(each); }))
          break;
        if (const auto fraction = spool.caughtUp(); fraction && onCatchingUp)
          onCatchingUp(*fraction);
      }
      if (analysis) analysis->finishSimulation();
    };
    // On a thread of its own, since its priority cannot be raised again.
    std::async(std::launch::async, work).get();
  } catch (const std::bad_alloc&) {
    throw Error("there is not enough memory to analyse the capture");
  }

  void leave() {
    worthKeeping = true;
    output.leave();
  }

  milliseconds period;
  int niceness;
  std::chrono::nanoseconds kernelTime;
  std::function<void(double)> onCatchingUp;
  std::function<void(const fs::path&)> onFindings;
  std::optional<TemporarySession> temporary;
  posix::OutputFile output;
  // On a nearly full disk.
  std::optional<RawCopy> raw;
  std::optional<TemporarySession> standIn;
  std::optional<posix::OutputFile> draft;
  std::string analysisFailure;

  std::optional<Analysis> analysis;
  std::atomic<std::uint64_t> askedToEndAt = 0;
  std::atomic<bool> isTerminated = false;
  std::uint64_t streamEndedAt = 0;
  std::unique_ptr<StreamSource> target;
  std::optional<ModuleCache> modules;
  std::function<void(int, std::string_view)> onOutput;
  bool omitsOutput = false;
  bool keepsSource = true;
  bool worthKeeping = false;
};

Recording::Recording(const RecordOptions& options, const fs::path& output)
    : state_(asError([&] { return std::make_unique<State>(options, output); })) {}

Recording::~Recording() = default;

const fs::path& Recording::file() const { return state_->file(); }

const fs::path& Recording::destination() const { return state_->output.destination(); }

const std::string& Recording::detourNotice() const { return state_->output.detourNotice(); }

Summary Recording::run() {
  State& state = *state_;
  try {
    state.analyse();
    if (!state.analysis) throw Error(state.analysisFailure);
    if (state.analysis->hasDetached()) state.target->noteDetached();
    state.target->finish();
    Summary summary = state.analysis->finish();
    state.analysis.reset();
    state.leave();
    return summary;
  } catch (const std::runtime_error& error) {
    std::string message = state.target->finish();  // A local program runs on, unrecorded.
    const Analysis* analysis = state.analysis ? &*state.analysis : nullptr;
    const bool isOfUse =
        analysis == nullptr || analysis->hasPublishedCalls() || (state.raw && analysis->hasCalls());
    if (message.empty() || isOfUse) message = error.what();
    if (isOfUse && !state.temporary) {
      state.leave();
      message += "; what was recorded until then is in " + state.output.path().string();
    }
    throw RecordingFailed(message, analysis == nullptr || analysis->hasStarted(),
                          analysis != nullptr ? analysis->lastOutput() : "");
  }
}

void Recording::stop() {
  state_->askedToEndAt = wire::now();
  state_->target->request(wire::kStopRequest);
}

void Recording::detach() { state_->target->request(wire::kDetachRequest); }

void Recording::relaySignal(int signal) {
  if (posix::asksToEnd(signal)) state_->askedToEndAt = wire::now();
  if (signal == SIGTERM) state_->isTerminated = true;
  state_->target->request(static_cast<std::uint8_t>(signal));
}

void Recording::keep() {
  if (state_->temporary) return;
  asError([this] {
    // Another reader, such as sqlite3, may have it open. The log then goes when that one closes.
    try {
      sealSession(file());
    } catch (const Error&) {
      if (state_->output.path() != state_->output.destination()) throw;
    }
    if (state_->output.path() != state_->output.destination())
      removeLogs(state_->output.destination());
    state_->output.commit();
    if (state_->raw) state_->raw->replaceWith(file());
  });
}

void Recording::release() { state_->output.release(); }

void Recording::saveAs(const fs::path& destination) const {
  asError([&] {
    posix::OutputFile copy(destination);
    Database(file(), Database::Mode::Write).run("VACUUM INTO ?", copy.path().string());
    removeLogs(destination);
    copy.commit();
  });
}

}  // namespace bufscope
