#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "app/cli/commands.h"
#include "app/cli/live_findings.h"
#include "app/cli/progress.h"
#include "app/cli/report_command.h"
#include "model/data/program_name.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

std::atomic<Recording*> current = nullptr;

void relay(int signal) {
  if (Recording* recording = current; recording != nullptr && signal != SIGXFSZ)
    recording->relaySignal(signal);
}

/// While it lives, signals are the program's affair, and this process stays to finish the session.
/// Handlers, unlike SIG_IGN, are not inherited by the program.
class SignalRelay {
 public:
  SignalRelay() {
    struct sigaction action {};
    action.sa_handler = relay;
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      sigaction(kSignals[i], nullptr, &previous_[i]);
      if (previous_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &action, nullptr);
    }
  }
  SignalRelay(const SignalRelay&) = delete;
  ~SignalRelay() {
    for (std::size_t i = 0; i < kSignals.size(); ++i)
      sigaction(kSignals[i], &previous_[i], nullptr);
  }

  static Summary run(Recording& recording) {
    const std::unique_ptr<Recording, void (*)(Recording*)> relayedTo(
        current = &recording, [](Recording*) { current = nullptr; });
    Summary summary = recording.run();
    recording.keep();
    return summary;
  }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXFSZ};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

bool hasFailed(const Summary& run) {
  return !run.timeRanOut && (run.signal || run.exitCode.value_or(0) != 0);
}

void tellOfDetour(const Recording& recording) {
  if (!recording.detourNotice().empty())
    std::fprintf(stderr, "bufscope: %s\n", recording.detourNotice().c_str());
}

/// The terminal is the program's until that has ended.
RecordOptions showingProgress(RecordOptions options, std::optional<Progress>& progress) {
  options.onCatchingUp = [&progress](double fraction) {
    if (!progress) progress.emplace("analysing the rest");
    progress->inPercent()(fraction);
  };
  return options;
}

}  // namespace

int record(const Invocation& invocation) {
  const bool chosen = !invocation.output.empty();
  const std::vector<std::string>& command = invocation.record.command;
  const std::string output =
      chosen ? invocation.output : (command.empty() ? "board" : programName(command)) + ".bufscope";
  const SignalRelay relay;
  std::optional<Progress> progress;
  Recording recording(showingProgress(invocation.record, progress), output);
  tellOfDetour(recording);
  const Summary summary = SignalRelay::run(recording);
  progress.reset();

  const std::string saved =
      recording.detourNotice().empty() ? output : recording.destination().string();
  if (!chosen)
    std::fprintf(stderr, "bufscope: %s recorded in %s\n", counted(summary.calls, "call").c_str(),
                 saved.c_str());
  if (summary.analysisStopped)
    throw std::runtime_error("the analysis was stopped; opening " + saved + " does the rest");
  if (!summary.hasEnded())
    throw std::runtime_error("the capture ended before the program did; " + saved +
                             " has what was recorded until then");
  if (hasFailed(summary))
    return summary.signal ? 128 + *summary.signal : summary.exitCode.value_or(0);
  if (!summary.lacksCalls() || invocation.report.allowsIncomplete) return 0;
  explainIncomplete(summary);
  return kFailureStatus;
}

int check(const Invocation& invocation) {
  Reporter reporter(invocation.report, STDERR_FILENO);
  std::optional<SignalRelay> relay(std::in_place);
  std::optional<Progress> progress;
  RecordOptions options = showingProgress(invocation.record, progress);
  options.capture.thorough = true;
  options.isForReport = invocation.output.empty() && !invocation.report.needsTimeline();
  LiveFindings live(reporter.suppressions());
  if (reporter.leavesRoomOnStderr())
    options.onFindings = [&live](const std::filesystem::path& file) { live.print(file); };
  Recording recording(options, invocation.output);
  tellOfDetour(recording);
  const Summary summary = SignalRelay::run(recording);
  progress.reset();
  relay.reset();
  Session session(recording.file());
  const int status = reporter.report(session);
  return hasFailed(summary) ? kFindingsStatus : status;
}

}  // namespace bufscope
