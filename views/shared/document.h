#pragma once

#include <QObject>
#include <QTimer>
#include <functional>
#include <memory>

#include "views/shared/overview.h"
#include "views/shared/query_runner.h"
#include "views/shared/selection.h"

namespace bufscope {

/// The open session and the selection in it, which all views share. It must outlive them.
class Document : public QObject {
  Q_OBJECT

 public:
  /// Runs on the worker, and may throw.
  using Opener = std::function<std::shared_ptr<Session>(const std::stop_token&)>;

  Document();

  /// Shows another session, and keeps refreshing it until it is finished.
  void open(Opener opener);
  /// Closes the Session, runs `opener` and goes on with the same view and selection. It is for a
  /// file that has to move.
  void reopen(Opener opener);
  /// Also cancels an open().
  void close();

  QueryRunner& runner() { return runner_; }
  /// Never null: empty while nothing is open.
  const std::shared_ptr<const Overview>& overview() const { return overview_; }

  const Selection& selection() const { return selection_; }
  void select(const Selection& selection);
  /// Selects a finding and has the timeline frame it.
  void reveal(const Finding& finding);

 signals:
  /// Whatever the views remember is of another session.
  void cleared();
  /// After open() and reopen().
  void opened();
  void overviewChanged();
  void failed(const QString& message);
  void selectionChanged();
  void revealRequested();
  /// The user looks at one step of the selection's story.
  void stepFocused(const bufscope::Step& step);

 private:
  void clear();
  void refresh();
  void adopt(std::shared_ptr<const Overview> overview);

  QueryRunner runner_;
  QueryChannel loading_{runner_};
  QTimer refreshTimer_;
  std::shared_ptr<const Overview> overview_ = std::make_shared<const Overview>();
  Selection selection_;
  bool userHasSelected_ = false;
};

}  // namespace bufscope
