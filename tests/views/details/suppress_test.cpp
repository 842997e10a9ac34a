#include <gmock/gmock.h>

#include <QMenu>

#include "model/report/report.h"
#include "model/suppress/suppression_edit.h"
#include "model/suppress/suppression_file.h"
#include "tests/views/details/files.h"
#include "tests/views/details/pane_test.h"

namespace bufscope {
namespace {

using testing::HasSubstr;
using SuppressingTest = PaneTest;
using SuppressionEditTest = ExampleRun;

TEST_F(SuppressingTest, AnEntryIsAppendedRememberedAndUndone) {
  open(example(20));
  const std::vector<Finding> all = overview().findings;
  const std::filesystem::path known = scratch("known.supp");
  putBytes(known, "rule=no-such-rule\n");
  click(named("suppressButton"));
  EXPECT_THAT(shownText(), HasSubstr("buffer=depthFrame"));
  click(named("suppressScope2"));
  type("suppressReason", "<b>known</b> # to us");
  type("suppressFile", known.c_str());
  const std::string line = named<QLabel>("suppressEntry")->text().toStdString();
  EXPECT_THAT(line, testing::EndsWith("sensor_pipeline.cpp  # <b>known</b> # to us"));
  click(named("suppressConfirm"));
  EXPECT_THAT(shownText(), HasSubstr("known.supp:1: there is no rule"));
  EXPECT_EQ(bytesIn(known), "rule=no-such-rule\n");

  const std::string before = "# ours\r\nmodule=libvendor.so*";
  putBytes(known, before);
  QTest::keyClick(named("suppressFile"), Qt::Key_Return);
  settle();
  EXPECT_EQ(bytesIn(known), before + "\r\n" + line);
  EXPECT_EQ(overview().suppressed.at(0).id, all[0].id);
  EXPECT_EQ(document_.selection().finding, all[1].id);
  EXPECT_THAT(shownText(), HasSubstr("1 suppressed by known.supp"));
  Session session(file_);
  EXPECT_EQ(Report(session, readSuppressions(known)).suppressed.at(0).finding.id, all[0].id);

  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(bytesIn(known), before);
  EXPECT_TRUE(overview().suppressed.empty());
  EXPECT_EQ(document_.selection().finding, all[0].id);

  press(Qt::Key_M, Qt::ControlModifier);
  type("suppressReason", "on purpose");
  click(named("suppressConfirm"));
  Document later;
  later.open([this](const std::stop_token&) { return openSession(file_); });
  ASSERT_TRUE(eventually([&later] { return later.runner().idle(); }));
  EXPECT_TRUE(later.overview()->isSuppressed(all[0].id));
  EXPECT_EQ(later.selection().finding, all[1].id);

  document_.reveal(all[0]);
  settle();
  EXPECT_THAT(shownText(), HasSubstr("on purpose"));
  click(named("suppressButton"));
  click(named("unsuppressConfirm"));
  EXPECT_EQ(bytesIn(known), before);
  EXPECT_EQ(overview().findings.size(), all.size());
}

TEST_F(SuppressingTest, FilesAreGivenLoadedAndDropped) {
  putBytes(scratch("given.supp"), "rule=\n");
  putBytes(scratch("all & more.supp"), "rule=*\n");
  document_.giveSuppressionFiles({scratch("given.supp").c_str()});
  open({BOARD_PROGRAM, "busy_buffer"});
  EXPECT_THAT(shownText(), HasSubstr("given.supp:1: 'rule' has no pattern"));
  EXPECT_TRUE(overview().suppressed.empty());
  const auto pick = [this](const QString& text) {
    click(named("suppressionFilesButton"));
    auto* menu = named<QMenu>("suppressionFilesMenu");
    for (QAction* action : menu->actions())
      if (action->text().contains(text)) menu->setActiveAction(action);
    QTest::keyClick(menu, Qt::Key_Return);
    settle();
  };

  pick("Load");
  chooseFile("loadSuppressionsDialog", scratch("all & more.supp"));
  EXPECT_TRUE(overview().findings.empty());
  EXPECT_THAT(shownText(), HasSubstr("Nothing was found but what is suppressed."));
  pick("given.supp");
  EXPECT_TRUE(overview().suppressions.problems.isEmpty());
  pick("all && more.supp");
  reopen();
  EXPECT_TRUE(overview().suppressions.files.isEmpty());

  // A name with spaces, markup and a '#' is quoted so that its entry still covers it.
  click(named("suppressButton"));
  type("suppressFile", scratch("new.supp").c_str());
  click(named("suppressConfirm"));
  EXPECT_THAT(bytesIn(scratch("new.supp")), testing::EndsWith("buffer=\"<b>whole</b> & #1\"\n"));
  EXPECT_EQ(overview().suppressed.size(), 1U);
}

TEST_F(SuppressionEditTest, KeepsEncodingLineEndsAndLinks) {
  const auto wide = [](const std::string& text, bool big) {
    std::string bytes = big ? "\xfe\xff" : "\xff\xfe";
    for (const char each : text) bytes += big ? std::string{'\0', each} : std::string{each, '\0'};
    return bytes;
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "file=a  # b c\n"},
      {"\xef\xbb\xbf",
       "\xef\xbb\xbf"
       "file=a  # b c\n"},
      {"# caf\xe9\r", "# caf\xe9\rfile=a  # b c\r"},
      {"file=a", "file=a\nfile=a  # b c"},
      {wide("#\r\n", false), wide("#\r\nfile=a  # b c\r\n", false)},
      {wide("#\n#", true), wide("#\n#\nfile=a  # b c", true)}};
  const std::string link = scratch("link.supp");
  std::filesystem::create_symlink(scratch("real.supp"), link);
  for (const auto& [before, after] : cases) {
    putBytes(link, before);
    const Suppression entry = appendSuppression(link, lineFor("file=a", " b\nc "));
    EXPECT_EQ(bytesIn(link), after);
    EXPECT_EQ(readSuppressions(link).back().line, entry.line);
    removeSuppression(entry);
    EXPECT_EQ(bytesIn(scratch("real.supp")), before);
  }

  const Suppression moved{.origin = link, .line = 1, .text = "file=a"};
  putBytes(link, "file=b\nfile=a\nfile=c\n");
  removeSuppression(moved);
  EXPECT_EQ(bytesIn(link), "file=b\nfile=c\n");
  EXPECT_THROW(removeSuppression(moved), Error);
  EXPECT_THROW(appendSuppression(scratch(""), "file=a"), Error);
  EXPECT_THROW(appendSuppression(link, lineFor("file=a", std::string(5000, 'x'))), Error);
  EXPECT_EQ(bytesIn(link), "file=b\nfile=c\n");
}

}  // namespace
}  // namespace bufscope
