#pragma once

#include <functional>
#include <memory>

#include "views/tables/tab_page.h"

class QProgressBar;
class QPushButton;
class QToolButton;

namespace bufscope {

struct EarlierRun;
class EmptyState;
class NotesPane;
class Table;

/// How the open session's findings, results and totals differ from an earlier session's.
class ComparisonPage : public TabPage {
 public:
  using ShowContents = std::function<void(std::shared_ptr<const EarlierRun>)>;

  /// `dismiss` must destroy the page, which also cancels the opening.
  ComparisonPage(Document& document, QString name, Document::Opener before,
                 const std::function<void()>& dismiss, ShowContents showContents);

 private:
  struct Baseline;
  struct Outcome;

  static Outcome compare(const Baseline& baseline, Session& session, const Overview& overview,
                         const std::stop_token& stop);

  void refresh() override;
  void forget() override;
  void showOutcome();
  void showFailure(const QString& message);
  void showResult(bool shown);
  void markSelection();

  QString name_;
  EmptyState* status_;
  QProgressBar* progress_;
  Table* table_;
  NotesPane* notes_;
  QPushButton* showContents_;
  QToolButton* close_;
  std::shared_ptr<const Outcome> outcome_;
  std::shared_ptr<const Overview> comparedState_;  ///< The one that `outcome_` is of.
  std::shared_ptr<const Baseline> baseline_;  ///< Once open, only the document's worker uses it.
  /// A worker of its own, so that the open session's views do not wait for a long analysis.
  QueryRunner opener_;
  QueryChannel opening_{opener_};
};

}  // namespace bufscope
