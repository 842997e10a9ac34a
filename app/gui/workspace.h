#pragma once

#include <QObject>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "app/gui/link_watch.h"
#include "app/gui/live_run.h"
#include "app/gui/session_file.h"
#include "views/shared/document.h"

namespace bufscope {

/// What a window holds: nothing, a file or a run. It asks no questions, so whatever was there goes
/// when something else is opened or started.
class Workspace : public QObject {
  Q_OBJECT

 public:
  enum class Phase : std::uint8_t { Empty, Loading, AwaitingCalls, Showing, Failed };

  struct Failure {
    enum class Of : std::uint8_t { Opening, Reading, Starting, Recording };
    Of what = Of::Reading;
    QString message;
    QString output;  ///< The end of the program's.
  };

  Workspace();
  ~Workspace() override;

  /// The places of symbols and sources in `given`, and its limits on a session and a link, apply to
  /// every file and run from now on. It is for the command line's.
  void setStandingOptions(const RecordOptions& given) { standing_ = given; }
  const SymbolOptions& symbols() const { return standing_.symbols; }

  Document& document() { return document_; }
  Phase phase() const { return phase_; }
  const Failure& failure() const { return failure_; }
  /// Null unless it holds a run.
  LiveRun* run() const { return run_.get(); }
  /// How that was started, even if it failed.
  const std::optional<RecordOptions>& options() const { return options_; }
  /// Empty unless that is on a board.
  std::optional<LinkStatus> link() const;
  /// The file that was opened or last saved to, if any.
  const std::filesystem::path& file() const { return file_; }
  /// Empty until the session is finished and at rest.
  std::optional<SessionFile> session() const;
  /// The session that this run has replaced, if that was of the same program.
  const std::optional<SessionFile>& previous() const { return previous_; }

  /// With `isDamaged`, it is analysed afresh from its stream.
  void open(const std::filesystem::path& file, bool isDamaged = false);
  /// Starts a program and watches it. Each run from the window comes through here.
  void record(RecordOptions options);
  /// `hasOutput` says whether the recording was given a file to keep the session in.
  void watch(std::shared_ptr<Recording> recording, const RecordOptions& options, bool hasOutput,
             std::shared_ptr<LinkWatch> link = {});
  void close();

 signals:
  /// Any of the answers above may have changed. It is safe to open or start something from here.
  void changed();
  /// Also when it begins anew, as with a second failure.
  void phaseEntered();
  /// Only while a long analysis goes on.
  void loadingProgressed(double fraction);
  /// The run has ended, and its session is at rest.
  void runEnded();
  void linkChanged();
  void runSaved();
  void savingFailed(const QString& message);

 private:
  void forget();
  RecordOptions withStandingOptions(RecordOptions options) const;
  void enter(Phase phase);
  void fail(Failure failure);
  void takeOverview();

  Document document_;
  Phase phase_ = Phase::Empty;
  Failure failure_;
  std::unique_ptr<LiveRun> run_;
  std::shared_ptr<LinkWatch> link_;
  RecordOptions standing_;
  bool openedAsDamaged_ = false;
  bool runHasEnded_ = false;
  std::optional<RecordOptions> options_;
  std::filesystem::path file_;
  /// The worker fills it before the document says that it has opened.
  std::shared_ptr<SessionFile> opened_;
  std::optional<SessionFile> previous_;
};

}  // namespace bufscope
