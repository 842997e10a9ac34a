#include "app/gui/live_run.h"

#include <functional>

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
  SignalWatcher::relayTo(recording_.get());
  worker_ = std::jthread([this] { record(); });
}

LiveRun::~LiveRun() {
  stop();
  SignalWatcher::relayTo(nullptr);
}

void LiveRun::stop() {
  if (recording()) recording_->stop();
}

void LiveRun::detach() {
  if (recording()) recording_->detach();
}

void LiveRun::saveAs(const std::filesystem::path& destination) {
  enter(State::Saving);
  worker_ = std::jthread([this, destination] {
    const QString error = errorOf([&] { recording_->saveAs(destination); });
    QMetaObject::invokeMethod(
        this, [this, destination, error] { endSaving(destination, error); }, Qt::QueuedConnection);
  });
}

void LiveRun::record() {
  std::optional<RecordingFailed> failure;
  try {
    recording_->run();
  } catch (const RecordingFailed& error) {
    failure = error;
  } catch (const std::exception& error) {
    failure.emplace(error.what(), true, "");
  }
  QMetaObject::invokeMethod(
      this, [this, failure] { endRecording(failure); }, Qt::QueuedConnection);
}

void LiveRun::endRecording(const std::optional<RecordingFailed>& failure) {
  SignalWatcher::relayTo(nullptr);
  if (failure) {
    document_.close();
    state_ = State::Failed;
    emit recordingFailed(*failure);
    emit changed();
    return;
  }

  // The document's worker is the one place where the Session is known to be closed.
  enter(State::Saving);
  document_.reopen([this, recording = recording_](const std::stop_token&) {
    const QString error = errorOf([&recording] { recording->keep(); });
    recording->release();
    const std::filesystem::path file =
        error.isEmpty() ? recording->destination() : recording->file();
    QMetaObject::invokeMethod(
        this, [this, file, error] { hasOutput_ ? endSaving(file, error) : enter(State::Ended); },
        Qt::QueuedConnection);
    return std::make_shared<Session>(recording->file());
  });
}

void LiveRun::endSaving(const std::filesystem::path& file, const QString& error) {
  state_ = State::Ended;
  saved_ = saved_ || error.isEmpty();
  if (error.isEmpty())
    emit saved(file);
  else
    emit savingFailed(error);
  emit changed();
}

void LiveRun::enter(State state) {
  state_ = state;
  emit changed();
}

}  // namespace bufscope
