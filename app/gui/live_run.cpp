#include "app/gui/live_run.h"

#include "app/gui/signal_watcher.h"

namespace bufscope {
namespace {

QString errorOf(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const std::exception& error) {
    return QString::fromUtf8(error.what());
  }
}

}  // namespace

LiveRun::LiveRun(std::shared_ptr<Recording> recording, bool hasOutput, Document& document)
    : recording_(std::move(recording)), document_(document), hasOutput_(hasOutput) {
  document_.open([file = recording_->file()](const std::stop_token&) {
    return std::make_shared<Session>(file);
  });
  inBackground([this] { recording_->run(); }, &LiveRun::endRecording);
}

LiveRun::~LiveRun() {
  stop();
  SignalWatcher::relayTo(nullptr);
}

void LiveRun::stop() {
  if (recording()) recording_->stop();
}

void LiveRun::saveAs(const std::filesystem::path& destination) {
  enter(State::Saving);
  inBackground([this, destination] { recording_->saveAs(destination); }, &LiveRun::endSaving);
}

void LiveRun::inBackground(std::function<void()> work, void (LiveRun::*done)(const QString&)) {
  worker_ = std::jthread([this, work = std::move(work), done] {
    QMetaObject::invokeMethod(
        this, [this, done, error = errorOf(work)] { (this->*done)(error); }, Qt::QueuedConnection);
  });
}

void LiveRun::endRecording(const QString& error) {
  SignalWatcher::relayTo(nullptr);
  if (!error.isEmpty()) {
    document_.close();
    state_ = State::Failed;
    emit recordingFailed(error);
    emit changed();
    return;
  }

  // The document's worker is the one place where the Session is known to be closed.
  enter(State::Saving);
  document_.reopen([this, recording = recording_](const std::stop_token&) {
    const QString failure = errorOf([&recording] { recording->keep(); });
    const std::filesystem::path file = recording->file();
    QMetaObject::invokeMethod(
        this, [this, failure] { hasOutput_ ? endSaving(failure) : enter(State::Ended); },
        Qt::QueuedConnection);
    return std::make_shared<Session>(file);
  });
}

void LiveRun::endSaving(const QString& error) {
  state_ = State::Ended;
  if (error.isEmpty())
    saved_ = true;
  else
    emit savingFailed(error);
  emit changed();
}

void LiveRun::enter(State state) {
  state_ = state;
  emit changed();
}

}  // namespace bufscope
