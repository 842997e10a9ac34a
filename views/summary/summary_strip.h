#pragma once

#include <QWidget>
#include <array>

#include "views/shared/document.h"
#include "views/shared/labels.h"

namespace bufscope {

class CountButton;

/// The answer first: under a line on the run, how many findings it has, whether it is zero-copy,
/// and what limits the capture.
class SummaryStrip : public QWidget {
 public:
  explicit SummaryStrip(Document& document);

 private:
  QWidget* makeRunLine();
  QWidget* makeAnswer();
  void displayRun(const Overview& overview);
  void displayAnswer(const Overview& overview);
  void revealWorst(Severity severity);

  Document& document_;
  LineLabel* program_ = new LineLabel(TextRole::Strong);
  LineLabel* state_ = new LineLabel(TextRole::Body);
  LineLabel* facts_ = new LineLabel(TextRole::Body, QPalette::PlaceholderText);
  LineLabel* checked_ = new LineLabel(TextRole::Body, QPalette::PlaceholderText);
  std::array<CountButton*, 3> counts_{};  ///< By Severity.
  LineLabel* clean_ = new LineLabel(TextRole::Strong);
  LineLabel* suppressed_ = new LineLabel(TextRole::Body, QPalette::PlaceholderText);
  LineLabel* unjudged_ = new LineLabel(TextRole::Body, QPalette::PlaceholderText);
  LineLabel* verdict_ = new LineLabel(TextRole::Strong);
  LineLabel* reason_ = new LineLabel(TextRole::Body, QPalette::PlaceholderText);
  QLabel* remarks_ = paragraphLabel(TextRole::Body);
};

}  // namespace bufscope
