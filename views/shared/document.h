#pragma once

#include <QObject>
#include <QTimer>
#include <functional>
#include <memory>

#include "model/data/time_range.h"
#include "views/shared/overview.h"
#include "views/shared/query_runner.h"
#include "views/shared/selection.h"

namespace bufscope {

class SuppressionSource;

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
  /// Selects, and has the timeline bring that into view.
  void reveal(const Selection& selection);
  void reveal(const Finding& finding) { reveal(Selection::of(finding)); }

  /// The stretch of the run that the timeline shows. Tables and charts follow it, and may set it.
  TimeRange range() const { return range_; }
  void setRange(TimeRange range);
  /// Lanes and tables show only what holds this text. See Overview::matches().
  const QString& filter() const { return filter_; }
  void setFilter(const QString& filter);

  /// These apply to every session from now on, and are not remembered. It is for --suppress.
  void giveSuppressionFiles(const QStringList& files);
  /// Both are remembered for the session's program. Overview::suppressions tells the result.
  void useSuppressionFile(const QString& file);
  void dropSuppressionFile(const QString& file);
  void rereadSuppressionFiles();

 signals:
  /// Whatever the views remember is of another session.
  void cleared();
  /// After open() and reopen().
  void opened();
  void overviewChanged();
  void failed(const QString& message);
  void selectionChanged();
  void revealRequested();
  void rangeChanged();
  void filterChanged();
  void manualRequested(const QString& page);
  /// The user looks at one step of the selection's story.
  void stepFocused(const bufscope::Step& step);

 private:
  using SuppressionChange = std::function<void(SuppressionSource&, const Summary&)>;

  void clear();
  void changeSuppressions(SuppressionChange change);
  void refresh();
  void adopt(std::shared_ptr<const Overview> overview);

  QueryRunner runner_;
  QueryChannel loading_{runner_};
  QueryChannel suppressing_{runner_};
  std::shared_ptr<SuppressionSource> suppressions_;  ///< Only jobs may touch it.
  QTimer refreshTimer_;
  std::shared_ptr<const Overview> overview_ = std::make_shared<const Overview>();
  Selection selection_;
  TimeRange range_;
  QString filter_;
  bool userHasSelected_ = false;
};

}  // namespace bufscope
