#include <gmock/gmock.h>

#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QTest>
#include <QTextBlock>

#include "app/gui/manual/manual_pages.h"
#include "app/gui/manual/manual_view.h"
#include "model/rules/rule_kind.h"
#include "tests/views/window/window_user.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

using ManualTest = WindowUser;

QList<QTextCharFormat> formatsIn(const ManualView& view) {
  QList<QTextCharFormat> formats;
  for (QTextBlock block = view.document()->begin(); block.isValid(); block = block.next())
    for (auto each = block.begin(); !each.atEnd(); ++each) formats << each.fragment().charFormat();
  return formats;
}

TEST_F(ManualTest, ListsEveryPageAndEachLinkPictureAndRuleIsThere) {
  ManualView view;
  QStringList targets;
  QStringList links;
  for (const ManualPage& page : manualPages()) {
    view.showPage(page.file);
    ASSERT_EQ(view.page(), page.file);
    const QString url = view.source().toString();
    targets << url;
    for (const QTextCharFormat& format : formatsIn(view)) {
      for (const QString& anchor : format.anchorNames()) targets << url + '#' + anchor;
      if (const QUrl link = view.source().resolved(format.anchorHref()); link.scheme() == "qrc")
        links << link.toString();
      if (!format.isImageFormat()) continue;
      EXPECT_TRUE(view.document()
                      ->resource(QTextDocument::ImageResource, format.toImageFormat().name())
                      .isValid())
          << format.toImageFormat().name().toStdString();
    }
  }
  for (const QString& file : QDir(kManualFolder).entryList({"*.md"}))
    links << "qrc" + (kManualFolder + file);
  for (const RuleKind& rule : allRules()) links << "qrc" + (kManualFolder + rulePage(rule.id));
  for (const QString& link : links)
    EXPECT_TRUE(targets.contains(link) || link.endsWith("/LICENSE")) << link.toStdString();
}

TEST_F(ManualTest, OpensAtTheSelectedFindingsRuleAndSearches) {
  open(record(example(3)));
  press(Qt::Key_F1);
  auto& view = dynamic_cast<ManualView&>(*window_.findChild<QTextBrowser*>("manual"));
  const QWidget& manual = *view.window();
  EXPECT_EQ(view.cursorForPosition({30, 10}).block().text(), "kernel-on-mapped-buffer");
  EXPECT_EQ(named<QListWidget>(manual, "Pages").currentItem()->text(), "Rules");
  EXPECT_THAT(nameless(manual), testing::IsEmpty());

  type(manual, "Search the manual", "notifyaccess");
  QTest::keyClick(&named(manual, "Search the manual"), Qt::Key_Return);
  EXPECT_EQ(view.page(), "services.md");
  EXPECT_EQ(view.textCursor().selectedText(), "NotifyAccess");
  click(manual, "Back");
  EXPECT_EQ(view.page(), "rules.md");
}

}  // namespace
}  // namespace bufscope
