#include "app/gui/workspace.h"

#include <algorithm>
#include <chrono>

#include "app/gui/launch/inheritance.h"
#include "app/gui/recent_files.h"
#include "model/data/program_name.h"
#include "model/data/wording.h"
#include "model/session/open.h"
#include "views/source/source_paths.h"

namespace bufscope {
namespace {

/// An analysis that ends sooner shows no progress.
constexpr std::chrono::milliseconds kProgressDelay{400};

bool isSameProgram(const std::vector<std::string>& first, const std::vector<std::string>& second) {
  return !first.empty() && programName(first) == programName(second);
}

}  // namespace

Workspace::Workspace() {
  connect(&document_, &Document::overviewChanged, this, &Workspace::takeOverview);
  connect(&document_, &Document::opened, this, [this] {
    if (phase_ != Phase::Loading) return;
    rememberRecentFile(file_);
    enter(Phase::Showing);
  });
  connect(&document_, &Document::failed, this, [this](const QString& message) {
    if (phase_ == Phase::Empty || phase_ == Phase::Failed) return;
    // Opening a large file looks at little of it, so a query may be the first to meet damage.
    if (opened_ && !opened_->path.empty() && !openedAsDamaged_) return open(file_, true);
    fail({phase_ == Phase::Loading ? Failure::Of::Opening : Failure::Of::Reading, message});
    // Closing now could outdate the job that keeps the session.
    if (!run_ || !run_->busy()) document_.close();
  });
}

Workspace::~Workspace() {
  if (link_) link_->onChange({});
}

std::optional<LinkStatus> Workspace::link() const {
  return link_ ? std::optional(link_->status()) : std::nullopt;
}

std::optional<SessionFile> Workspace::session() const {
  const Summary& summary = document_.overview()->summary;
  if (phase_ != Phase::Showing || !summary.finished || (run_ && run_->busy())) return {};
  if (run_) return SessionFile{run_->source()->file(), run_->source(), summary};
  return SessionFile{opened_->path, opened_->owner, summary};
}

void Workspace::forget() {
  phase_ = Phase::Empty;
  document_.close();
  if (link_) std::exchange(link_, {})->onChange({});
  run_.reset();
  options_.reset();
  file_.clear();
  opened_.reset();
}

void Workspace::close() {
  forget();
  previous_.reset();
  enter(Phase::Empty);
}

void Workspace::open(const std::filesystem::path& file, bool isDamaged) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it may be file_.
  const std::filesystem::path chosen = file;
  forget();
  previous_.reset();
  file_ = chosen;
  openedAsDamaged_ = isDamaged;
  opened_ = std::make_shared<SessionFile>();
  document_.open(
      [this, chosen, isDamaged, opened = opened_, places = symbols()](const std::stop_token& stop) {
        const auto start = std::chrono::steady_clock::now();
        const auto report = [this, start, stop](double fraction) {
          if (std::chrono::steady_clock::now() - start < kProgressDelay) return;
          QMetaObject::invokeMethod(
              this,
              [this, stop, fraction] {
                if (!stop.stop_requested() && phase_ == Phase::Loading)
                  emit loadingProgressed(fraction);
              },
              Qt::QueuedConnection);
        };
        std::shared_ptr<Session> session = openSession(chosen, {stop, report, places, isDamaged});
        *opened = {session->file(), session};
        return session;
      });
  enter(Phase::Loading);
}

RecordOptions Workspace::withStandingOptions(RecordOptions options) const {
  const auto addMissing = [](auto& list, const auto& more) {
    for (const auto& each : more)
      if (std::find(list.begin(), list.end(), each) == list.end()) list.push_back(each);
  };
  addMissing(options.symbols.sysroots, standing_.symbols.sysroots);
  addMissing(options.symbols.sourceMaps, standing_.symbols.sourceMaps);
  if (options.remote.isSet()) addMissing(options.symbols.sourceMaps, rememberedFolders());
  options.symbols.keepsSource &= standing_.symbols.keepsSource;
  options.omitsOutput |= standing_.omitsOutput;
  if (options.kernelTime == kDefaultKernelTime) options.kernelTime = standing_.kernelTime;
  if (options.maxSize == 0) options.maxSize = standing_.maxSize;
  options.remote.reconnectTimeout = standing_.remote.reconnectTimeout;
  return options;
}

void Workspace::record(RecordOptions options) {
  options = withStandingOptions(std::move(options));
  options.onLinkStatus = {};
  std::shared_ptr<LinkWatch> link = LinkWatch::attachTo(options);
  options.live = true;
  options.keepsOutput = true;  // Which also starts it with every signal at its default.
  if (!options.environment && !options.remote.isSet()) options.environment = inheritedEnvironment();
  if (auto shown = session()) previous_ = std::move(shown);
  const bool sameServer = options_ && !options.remote.connect.empty() &&
                          options.remote.connect == options_->remote.connect;
  if (previous_ && !sameServer && !isSameProgram(previous_->summary.argv, options.command))
    previous_.reset();

  std::shared_ptr<Recording> recording;
  try {
    recording = std::make_shared<Recording>(options, std::filesystem::path());
  } catch (const Error& error) {
    forget();
    options_ = options;
    return fail({Failure::Of::Starting, QString::fromUtf8(error.what())});
  }
  watch(std::move(recording), options, false, std::move(link));
}

void Workspace::watch(std::shared_ptr<Recording> recording, const RecordOptions& options,
                      bool hasOutput, std::shared_ptr<LinkWatch> link) {
  forget();
  link_ = std::move(link);
  if (link_)
    link_->onChange(
        [this] { QMetaObject::invokeMethod(this, &Workspace::linkChanged, Qt::QueuedConnection); });
  options_ = options;
  runHasEnded_ = false;
  run_ = std::make_unique<LiveRun>(std::move(recording), hasOutput, document_);
  connect(run_.get(), &LiveRun::recordingFailed, this, [this](const RecordingFailed& error) {
    fail({error.started ? Failure::Of::Recording : Failure::Of::Starting,
          QString::fromUtf8(error.what()), QString::fromStdString(error.output)});
  });
  connect(run_.get(), &LiveRun::saved, this, [this](const std::filesystem::path& file) {
    file_ = file;
    rememberRecentFile(file);
    emit runSaved();
  });
  // Queued, since what waits for these may destroy the run.
  connect(run_.get(), &LiveRun::savingFailed, this, &Workspace::savingFailed, Qt::QueuedConnection);
  connect(run_.get(), &LiveRun::changed, this, &Workspace::takeOverview, Qt::QueuedConnection);
  enter(Phase::AwaitingCalls);
}

void Workspace::takeOverview() {
  const Summary& summary = document_.overview()->summary;
  if (phase_ == Phase::AwaitingCalls && (summary.calls > 0 || summary.finished))
    enter(Phase::Showing);
  if (run_ && !runHasEnded_ && session()) {
    runHasEnded_ = true;
    emit runEnded();
  }
  QMetaObject::invokeMethod(this, &Workspace::changed, Qt::QueuedConnection);
}

void Workspace::fail(Failure failure) {
  failure_ = std::move(failure);
  enter(Phase::Failed);
}

void Workspace::enter(Phase phase) {
  phase_ = phase;
  emit phaseEntered();
  QMetaObject::invokeMethod(this, &Workspace::changed, Qt::QueuedConnection);
}

}  // namespace bufscope
