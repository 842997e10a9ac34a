#pragma once

#include <QWidget>
#include <array>

#include "views/shared/document.h"
#include "views/shared/labels.h"

namespace bufscope {

/// The answer first: the program, how many findings it has, how it ended and what limits the
/// capture.
class SummaryStrip : public QWidget {
 public:
  explicit SummaryStrip(Document& document);

 private:
  void display(const Overview& overview);

  LineLabel* program_ = new LineLabel(TextRole::Heading);
  std::array<LineLabel*, 3> counts_{};  ///< By Severity.
  LineLabel* state_ = new LineLabel(TextRole::Strong);
  LineLabel* facts_ = new LineLabel(TextRole::Body, QPalette::PlaceholderText);
  LineLabel* checked_ = new LineLabel(TextRole::Body, QPalette::PlaceholderText);
  LineLabel* emulated_ = new LineLabel(TextRole::Strong);
  LineLabel* zeroCopy_ = new LineLabel(TextRole::Body);
  QLabel* remarks_ = paragraphLabel(TextRole::Body);
};

}  // namespace bufscope
