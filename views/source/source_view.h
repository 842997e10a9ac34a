#pragma once

#include <QWidget>
#include <optional>

#include "model/data/finding.h"
#include "model/data/stack.h"

class QLabel;
class QTextEdit;

namespace bufscope {

/// The lines around one frame's, with that one highlighted, or why there are none.
class SourceView : public QWidget {
 public:
  SourceView();

  /// `frame` is empty if no stack was recorded. The highlight takes the colour of `severity`.
  void setSource(const std::optional<Frame>& frame, const Excerpt& excerpt,
                 std::optional<Severity> severity);

  /// The text of the highlighted line, or empty.
  QString highlightedLine() const;

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fillCode();

  QLabel* place_;
  QLabel* caveat_;
  QTextEdit* code_;
  Excerpt excerpt_;
  int line_ = 0;
  std::optional<Severity> severity_;
};

}  // namespace bufscope
