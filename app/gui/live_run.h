#pragma once

#include <QObject>
#include <QString>
#include <memory>
#include <optional>
#include <thread>

#include "model/session/recording.h"
#include "views/shared/document.h"

namespace bufscope {

/// Takes a recording from its start to a kept session, and has a document watch it all the way.
class LiveRun : public QObject {
  Q_OBJECT

 public:
  /// `hasOutput` says whether the recording was given a file to keep the session in.
  LiveRun(std::shared_ptr<Recording> recording, bool hasOutput, Document& document);
  ~LiveRun() override;

  bool recording() const { return state_ == State::Recording; }
  /// The session is being recorded, kept or saved, and must not be abandoned.
  bool busy() const { return state_ != State::Ended && state_ != State::Failed; }
  bool hasSession() const { return state_ != State::Failed; }
  /// The capture would be lost with this object.
  bool unsaved() const { return hasSession() && !saved_; }

  const std::shared_ptr<Recording>& source() const { return recording_; }

  void stop();
  void detach();
  /// Copies the session in the background. Only when it is not busy.
  void saveAs(const std::filesystem::path& destination);

 signals:
  /// After any of the answers above may have changed, and after the signals below.
  void changed();
  /// There is no session.
  void recordingFailed(const bufscope::RecordingFailed& error);
  void saved(const std::filesystem::path& file);
  /// There is one, but not where it should be.
  void savingFailed(const QString& message);

 private:
  enum class State : std::uint8_t { Recording, Saving, Ended, Failed };

  void record();
  void endRecording(const std::optional<RecordingFailed>& failure);
  void endSaving(const std::filesystem::path& file, const QString& error);
  void enter(State state);

  std::shared_ptr<Recording> recording_;
  Document& document_;
  bool hasOutput_;
  bool saved_ = false;
  State state_ = State::Recording;
  std::jthread worker_;
};

}  // namespace bufscope
