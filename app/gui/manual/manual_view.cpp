#include "app/gui/manual/manual_view.h"

#include <QDesktopServices>
#include <QDir>
#include <QImageReader>
#include <QTextBlock>
#include <QTextTable>

#include "app/gui/manual/manual_pages.h"
#include "views/shared/theme.h"

namespace bufscope {
namespace {

constexpr int kPageMargin = 24;

/// A cursor that selects each run of like text, and each picture.
QList<QTextCursor> runsOf(const QTextBlock& block) {
  QList<QTextCursor> runs;
  for (auto each = block.begin(); !each.atEnd(); ++each) {
    QTextCursor cursor(block);
    cursor.setPosition(each.fragment().position());
    cursor.setPosition(cursor.position() + each.fragment().length(), QTextCursor::KeepAnchor);
    runs << cursor;
  }
  return runs;
}

void dressTable(QTextTable& table, const Theme& theme) {
  QTextTableFormat format = table.format();
  format.setBorderCollapse(true);
  format.setBorder(1);
  format.setBorderBrush(theme.border);
  format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
  format.setCellSpacing(0);
  format.setCellPadding(5);
  format.setTopMargin(8);
  format.setBottomMargin(8);
  table.setFormat(format);
}

void dressBlock(const QTextBlock& block, const Theme& theme) {
  QTextCursor cursor(block);
  QTextBlockFormat format = block.blockFormat();
  const bool isCode = format.hasProperty(QTextFormat::BlockCodeFence);
  const bool isHeading = format.headingLevel() > 0;
  const bool isTight = isCode || cursor.currentTable() != nullptr;
  format.setTopMargin(isHeading && block.position() > 0 ? 22 : isTight ? 0 : 7);
  format.setBottomMargin(isTight ? 0 : 7);
  if (isCode) format.setBackground(theme.panel);
  format.setNonBreakableLines(false);
  cursor.setBlockFormat(format);
  for (QTextCursor& run : runsOf(block)) {
    QTextCharFormat look;
    if (run.charFormat().isAnchor()) look.setForeground(theme.accent);
    if (isHeading) {
      look.setAnchor(true);
      look.setAnchorNames({anchorOf(block.text())});
    } else if (isCode || run.charFormat().fontFixedPitch()) {
      look.setFontFamilies(fontFor(TextRole::Code).families());
      look.setProperty(QTextFormat::FontPixelSize, 12);
    }
    run.mergeCharFormat(look);
  }
}

}  // namespace

ManualView::ManualView() {
  setObjectName("manual");
  setAccessibleName("Page");
  setOpenLinks(false);
  document()->setDocumentMargin(kPageMargin);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
    const QUrl url = url_.resolved(link);
    url.scheme() == "qrc" ? setSource(url) : void(QDesktopServices::openUrl(url));
  });
  // The history sets its sources without doSetSource().
  connect(this, &QTextBrowser::sourceChanged, this, [this](const QUrl& url) {
    url_ = url;
    dress();
  });
}

void ManualView::showPage(const QString& page) {
  setSource(QUrl(QString("qrc") + kManualFolder).resolved(QUrl(page)));
}

QString ManualView::page() const { return QDir(kManualFolder + 1).relativeFilePath(url_.path()); }

void ManualView::doSetSource(const QUrl& url, QTextDocument::ResourceType /*type*/) {
  QTextBrowser::doSetSource(url, QTextDocument::MarkdownResource);
  // Qt gives Markdown's headings no anchors, so they are there only now.
  if (url.hasFragment()) scrollToAnchor(url.fragment());
}

void ManualView::dress() {
  const Theme& theme = themeOf(palette());
  QTextCursor edit(document());
  edit.beginEditBlock();
  for (QTextFrame* frame : document()->rootFrame()->childFrames())
    if (auto* table = qobject_cast<QTextTable*>(frame)) dressTable(*table, theme);
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
    dressBlock(block, theme);
  edit.endEditBlock();
  fitPictures();
}

void ManualView::fitPictures() {
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    for (QTextCursor& run : runsOf(block)) {
      QTextImageFormat picture = run.charFormat().toImageFormat();
      if (!picture.isValid()) continue;
      const QSize size = QImageReader(':' + url_.resolved(picture.name()).path()).size();
      picture.setWidth(std::min(size.width(), viewport()->width() - 2 * kPageMargin - 12));
      run.setCharFormat(picture);
    }
  }
}

void ManualView::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) dress();
}

void ManualView::resizeEvent(QResizeEvent* event) {
  QTextBrowser::resizeEvent(event);
  fitPictures();
}

}  // namespace bufscope
