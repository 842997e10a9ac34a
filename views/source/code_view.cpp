#include "views/source/code_view.h"

#include <QAbstractTextDocumentLayout>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <algorithm>

#include "views/shared/text.h"
#include "views/shared/theme.h"
#include "views/source/syntax.h"

namespace bufscope {
namespace {

constexpr qsizetype kDeepestIndent = 8;
constexpr double kLineGap = 3;

qsizetype indentOf(const QString& line) {
  return std::find_if(line.begin(), line.end(), [](QChar c) { return !c.isSpace(); }) -
         line.begin();
}

/// Without the indentation that all lines share or that aligns arguments, which a narrow pane
/// cannot afford.
QStringList unindented(const Excerpt& excerpt) {
  static const QRegularExpression kBreaks("[\\r\\n\\x{2028}\\x{2029}\\x{fdd0}\\x{fdd1}]");
  QStringList lines;
  std::optional<qsizetype> shared;
  for (const std::string& text : excerpt.lines) {
    lines << toQt(text).replace('\t', "    ").remove(kBreaks);
    const qsizetype indent = indentOf(lines.last());
    if (indent < lines.last().size()) shared = std::min(shared.value_or(indent), indent);
  }
  for (QString& line : lines)
    line.remove(0, std::max(shared.value_or(0), indentOf(line) - kDeepestIndent));
  return lines;
}

QColor colourOf(Syntax kind, const Theme& theme) {
  switch (kind) {
    case Syntax::Comment:
      return theme.muted;
    case Syntax::Keyword:
    case Syntax::Directive:
      return theme.shadowCopy.text;
    case Syntax::Literal:
      return theme.kernelRead.text;
    case Syntax::OpenCl:
      return theme.accent;
    case Syntax::Plain:
      break;
  }
  return theme.text;
}

}  // namespace

CodeView::CodeView() {
  setObjectName("sourceCode");
  setAccessibleName("Source");
  setReadOnly(true);
  setUndoRedoEnabled(false);
  setTabChangesFocus(true);
  setFont(fontFor(TextRole::Code));
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  // One that came and went would wrap the lines anew.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  document()->setDocumentMargin(4);
}

void CodeView::setCode(const Excerpt& excerpt, int line, std::optional<Severity> severity,
                       Language language) {
  language_ = language;
  lines_ = unindented(excerpt);
  firstNumber_ = excerpt.firstLine;
  firstMarked_ = qsizetype{line} - excerpt.firstLine;
  if (firstMarked_ < 0 || firstMarked_ >= lines_.size()) firstMarked_ = -1;
  severity_ = severity;
  setAccessibleDescription(QString("Line %1: %2").arg(line).arg(markedLine().trimmed()));
  fill();
}

double CodeView::gutterWidth() const {
  return QFontMetricsF(fontFor(TextRole::Code))
             .horizontalAdvance(QString::number(firstNumber_ + lines_.size())) +
         12;
}

void CodeView::fill() {
  const Theme& theme = themeOf(palette());
  const std::vector<std::vector<Syntax>> kinds = classifySyntax(lines_, language_);
  lastMarked_ = firstMarked_ < 0 ? -1 : endOfCall(lines_, kinds, firstMarked_);
  const double space = QFontMetricsF(fontFor(TextRole::Code)).horizontalAdvance(' ');
  QTextCharFormat format;
  format.setFont(fontFor(TextRole::Code));

  clear();
  QTextCursor cursor(document());
  cursor.beginEditBlock();
  for (qsizetype i = 0; i < lines_.size(); ++i) {
    const double hanging =
        space * static_cast<double>(std::min(indentOf(lines_[i]) + 4, kDeepestIndent));
    QTextBlockFormat block;
    block.setLeftMargin(gutterWidth() + hanging);
    block.setTextIndent(-hanging);
    block.setBottomMargin(kLineGap);
    if (i > 0) cursor.insertBlock();
    cursor.setBlockFormat(block);
    cursor.setBlockCharFormat(format);
    for (qsizetype from = 0, to = 0; from < lines_[i].size(); from = to) {
      while (to < lines_[i].size() && kinds[i][to] == kinds[i][from]) ++to;
      format.setForeground(colourOf(kinds[i][from], theme));
      cursor.insertText(lines_[i].mid(from, to - from), format);
    }
  }
  cursor.endEditBlock();
  moveCursor(QTextCursor::Start);
  centreOnMark();
}

QRectF CodeView::boundsOf(qsizetype index) const {
  return document()->documentLayout()->blockBoundingRect(
      document()->findBlockByNumber(static_cast<int>(index)));
}

void CodeView::centreOnMark() {
  if (firstMarked_ < 0) return;
  boundsOf(lines_.size() - 1);  // Finishes the layout, which gives the scroll bar its range.
  const double top = boundsOf(firstMarked_).top();
  const double ideal = (top + boundsOf(lastMarked_).bottom() - viewport()->height()) / 2;
  // At the top of a line, so that none is cut there.
  qsizetype first = 0;
  while (first < firstMarked_ && boundsOf(first).top() < ideal) ++first;
  verticalScrollBar()->setValue(static_cast<int>(boundsOf(first).top() - kLineGap));
}

void CodeView::changeEvent(QEvent* event) {
  QTextEdit::changeEvent(event);
  if (event->type() == QEvent::PaletteChange && !lines_.isEmpty()) fill();
}

void CodeView::resizeEvent(QResizeEvent* event) {
  QTextEdit::resizeEvent(event);
  centreOnMark();
}

void CodeView::paintEvent(QPaintEvent* event) {
  const Theme& theme = themeOf(palette());
  QPainter painter(viewport());
  painter.translate(0, -verticalScrollBar()->value());
  painter.setFont(fontFor(TextRole::Code));
  for (qsizetype i = 0; i < lines_.size(); ++i) {
    const QRectF bounds = boundsOf(i);
    const bool marked = i >= firstMarked_ && i <= lastMarked_;
    if (marked) {
      QRectF band(0, bounds.top() - kLineGap / 2, viewport()->width(), bounds.height() + kLineGap);
      painter.fillRect(band, severity_ ? theme.ink(*severity_).fill : theme.selected);
      band.setWidth(3);
      painter.fillRect(band, severity_ ? theme.ink(*severity_).line : theme.accent);
    }
    painter.setPen(marked ? theme.text : theme.muted);
    painter.drawText(QRectF(0, bounds.top(), gutterWidth() - 5, bounds.height()),
                     Qt::AlignRight | Qt::AlignTop, QString::number(firstNumber_ + i));
  }
  painter.end();
  QTextEdit::paintEvent(event);
}

}  // namespace bufscope
