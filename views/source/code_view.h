#pragma once

#include <QTextEdit>
#include <optional>

#include "model/data/finding.h"
#include "model/data/stack.h"
#include "views/source/syntax.h"

namespace bufscope {

/// Numbered, coloured lines with one call marked. Long lines wrap, since the pane is narrow.
class CodeView : public QTextEdit {
 public:
  CodeView();

  /// The mark takes the colour of `severity`.
  void setCode(const Excerpt& excerpt, int line, std::optional<Severity> severity,
               Language language);
  /// The text of the first marked line, or empty.
  QString markedLine() const { return lines_.value(firstMarked_); }

 protected:
  void changeEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fill();
  void centreOnMark();
  QRectF boundsOf(qsizetype index) const;
  double gutterWidth() const;

  QStringList lines_;
  int firstNumber_ = 0;
  qsizetype firstMarked_ = -1;
  qsizetype lastMarked_ = -1;
  std::optional<Severity> severity_;
  Language language_ = Language::C;
};

}  // namespace bufscope
