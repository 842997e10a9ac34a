#include "views/source/source_view.h"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QResizeEvent>
#include <QTextEdit>
#include <algorithm>
#include <cmath>

#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr qsizetype kLongestLine = 300;

qsizetype indentOf(const QString& line) {
  return std::find_if(line.begin(), line.end(), [](QChar c) { return !c.isSpace(); }) -
         line.begin();
}

/// Without the indentation that all lines share, which a narrow pane cannot afford.
QStringList unindented(const Excerpt& excerpt) {
  QStringList lines;
  qsizetype shared = kLongestLine;
  for (const std::string& text : excerpt.lines) {
    const QString line = toQt(text).replace('\t', "    ").remove('\r');
    if (indentOf(line) < line.size()) shared = std::min(shared, indentOf(line));
    lines << (line.size() > kLongestLine ? line.left(kLongestLine) + "…" : line);
  }
  for (QString& line : lines) line.remove(0, shared);
  return lines;
}

QString caveatFor(const std::optional<Frame>& frame, const Excerpt& excerpt) {
  if (!frame) return "No stack was recorded for this call.";
  if (frame->file.empty())
    return "No source: this code has no debug information. Build it with -g and record again.";
  if (excerpt.lines.empty())
    return "No source: " + toQt(baseName(frame->file)) +
           " could not be read when the session was recorded.";
  if (excerpt.newerThanProgram)
    return "This file was changed after the program was built, so the line may be off.";
  return {};
}

}  // namespace

SourceView::SourceView()
    : place_(paragraphLabel(TextRole::SmallStrong, QPalette::PlaceholderText)),
      caveat_(paragraphLabel(TextRole::Body)),
      code_(new QTextEdit) {
  code_->setAccessibleName("Source");
  code_->setReadOnly(true);
  code_->setUndoRedoEnabled(false);
  code_->setFont(fontFor(TextRole::Code));
  code_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  code_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  code_->document()->setDocumentMargin(6);
  connect(
      code_->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
      [this](QSizeF size) {
        code_->setFixedHeight(static_cast<int>(std::ceil(size.height())) + 2 * code_->frameWidth());
      });

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(place_);
  column->addWidget(caveat_);
  column->addWidget(code_);
}

void SourceView::setSource(const std::optional<Frame>& frame, const Excerpt& excerpt,
                           std::optional<Severity> severity) {
  excerpt_ = excerpt;
  line_ = frame ? frame->line : 0;
  severity_ = severity;
  place_->setText(frame ? dotted({toQt(placeText(*frame)), toQt(frame->function)}) : "Source");
  place_->setToolTip(frame ? plainTooltip(toQt(frame->file.empty() ? frame->module : frame->file))
                           : QString());
  caveat_->setText(caveatFor(frame, excerpt));
  caveat_->setVisible(!caveat_->text().isEmpty());
  code_->setVisible(!excerpt.lines.empty());
  fillCode();
}

QString SourceView::highlightedLine() const {
  return unindented(excerpt_).value(line_ - excerpt_.firstLine);
}

void SourceView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) fillCode();
  QWidget::changeEvent(event);
}

void SourceView::resizeEvent(QResizeEvent* event) {
  if (event->size().width() != event->oldSize().width()) fillCode();
}

void SourceView::fillCode() {
  const Theme& theme = themeOf(palette());
  const QStringList lines = unindented(excerpt_);
  const int digits = static_cast<int>(QString::number(excerpt_.firstLine + lines.size()).size());
  const QFontMetricsF metrics(fontFor(TextRole::Code));
  const double space = metrics.horizontalAdvance(' ');
  const double room = width() - 2 * (code_->frameWidth() + code_->document()->documentMargin()) -
                      space * (digits + 3);
  const auto coloured = [](const QColor& colour) {
    QTextCharFormat format;
    format.setFont(fontFor(TextRole::Code));
    format.setForeground(colour);
    return format;
  };

  code_->clear();
  QTextCursor cursor(code_->document());
  for (qsizetype i = 0; i < lines.size(); ++i) {
    const bool highlighted = excerpt_.firstLine + i == line_;
    // The highlighted line wraps, clear of the numbers. The others are cut, to keep their shape.
    const double hanging =
        space * static_cast<double>(digits + 4 + std::min<qsizetype>(indentOf(lines[i]), 12));
    QTextBlockFormat block;
    block.setLeftMargin(hanging);
    block.setTextIndent(-hanging);
    block.setTopMargin(2);
    block.setBottomMargin(2);
    if (i > 0) cursor.insertBlock();
    if (highlighted) block.setBackground(severity_ ? theme.ink(*severity_).fill : theme.selected);
    cursor.setBlockFormat(block);
    cursor.insertText(QString::number(excerpt_.firstLine + i).rightJustified(digits) +
                          (highlighted ? ">\u00a0" : "\u00a0\u00a0"),
                      coloured(highlighted ? theme.text : theme.muted));
    cursor.insertText(highlighted ? lines[i] : metrics.elidedText(lines[i], Qt::ElideRight, room),
                      coloured(lines[i].trimmed().startsWith("//") ? theme.muted : theme.text));
  }
}

}  // namespace bufscope
