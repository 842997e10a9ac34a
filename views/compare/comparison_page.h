#pragma once

#include <functional>
#include <memory>

#include "views/tables/tab_page.h"

class QProgressBar;
class QToolButton;

namespace bufscope {

class EmptyState;
class NotesPane;
class Table;

/// How the open session's findings and totals differ from an earlier session's.
class ComparisonPage : public TabPage {
 public:
  /// `dismiss` must destroy the page, which also cancels the opening.
  ComparisonPage(Document& document, QString name, Document::Opener before,
                 const std::function<void()>& dismiss);

 private:
  struct Baseline;
  struct Outcome;

  static Outcome compare(const Baseline& baseline, Session& session, const Overview& overview);

  void refresh() override;
  void forget() override;
  void showOutcome(Outcome outcome);
  void showFailure(const QString& message);
  void showResult(bool shown);
  void markSelection();

  QString name_;
  EmptyState* status_;
  QProgressBar* progress_;
  Table* table_;
  NotesPane* notes_;
  QToolButton* close_;
  std::shared_ptr<const Baseline> baseline_;  ///< Once open, only the document's worker uses it.
  /// A worker of its own, so that the open session's views do not wait for a long analysis.
  QueryRunner opener_;
  QueryChannel opening_{opener_};
};

}  // namespace bufscope
