#include <gmock/gmock.h>

#include <QApplication>
#include <QClipboard>
#include <QScrollBar>

#include "model/database/sqlite.h"
#include "tests/views/tables/tabs_fixture.h"
#include "views/tables/output_log.h"

namespace bufscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> linesFrom(const std::vector<OutputPiece>& pieces) {
  OutputLog log;
  for (const OutputPiece& piece : pieces) log.add(piece);
  std::vector<std::string> lines;
  for (const OutputLine& line : log.lines())
    lines.push_back((line.isError ? "! " : "") + line.text.toStdString());
  return lines;
}

TEST(OutputLog, ShowsWhatATerminalWouldHoweverItIsCut) {
  const std::string text =
      "\x1b[1;31mred\x1b[0m 5 µs 🙂\r\n"
      "10% of many\r100%\x1b[K\n"
      "\x1b]0;title\a\x1b]8;;x\x1b\\a\tb\x1b(B\n"
      "\n"
      "abc\b\bX\x01\n"
      "\x1b]never ended\n"
      "last";
  for (std::size_t cut = 0; cut <= text.size(); ++cut)
    ASSERT_THAT(linesFrom({{.text = text.substr(0, cut)}, {.text = text.substr(cut)}}),
                ElementsAre("red 5 µs 🙂", "100%", "a       b", "", "aXc", "", "last"))
        << cut;
}

TEST(OutputLog, KeepsTheStreamsApartAndIsBounded) {
  EXPECT_THAT(linesFrom({{.text = "a\xc2"}, {.descriptor = 2, .text = "no\n"}, {.text = "\xb5\n"}}),
              ElementsAre("aµ", "! no"));
  EXPECT_EQ(linesFrom({{.text = std::string(2 * OutputLog::kLongestLine + 1, 'x')}}).size(), 3U);
  const std::vector<std::string> lines = linesFrom({{.descriptor = 2, .text = "dropped"},
                                                    {.text = std::string(30'000, '\n')},
                                                    {.descriptor = 2, .text = "rest"}});
  EXPECT_EQ(lines.size(), OutputLog::kMostLines);
  EXPECT_EQ(lines.back(), "! rest");
}

TEST_F(TabsTest, OutputStaysAtItsEndUntilTheUserScrolls) {
  const auto file = record(example(10));
  alter(file, "UPDATE run SET keeps_output = 0; DELETE FROM output");
  open(file);
  tabs_.showOutput();
  settle();
  EXPECT_THAT(words(), HasSubstr("It went to the terminal"));

  document_.close();
  settle();
  alter(file, "UPDATE run SET keeps_output = 1, finished = 0");
  document_.open([file](const std::stop_token&) { return std::make_shared<Session>(file); });
  Database program(file, Database::Mode::Write);
  program.execute("PRAGMA busy_timeout = 60000");
  int written = 0;
  const auto write = [&](int lines) {
    std::string text;
    const Time time = written * Time{100'000};
    while (lines-- > 0) text += "-<b>line " + std::to_string(written++) + "\n";
    program.run("INSERT INTO output VALUES(NULL, ?, 1, ?)", time, Blob{text});
    ASSERT_TRUE(eventually([&] { return rowCount() == written; }));
  };
  write(100);
  write(100);
  const QScrollBar& bar = *table().verticalScrollBar();
  EXPECT_GT(bar.value(), 100);
  EXPECT_EQ(bar.value(), bar.maximum());

  clickRow(150);
  const int top = bar.value();
  write(100);
  EXPECT_EQ(bar.value(), top);
  press(table(), Qt::Key_C, Qt::ControlModifier);
  EXPECT_EQ(QApplication::clipboard()->text(), "-<b>line 150\n");
  document_.setRange({0, 1000});
  press(table(), Qt::Key_Return);
  EXPECT_EQ(document_.range().centre(), 100 * Time{100'000});
  press(table(), Qt::Key_End);
  write(100);
  EXPECT_EQ(bar.value(), bar.maximum());
}

}  // namespace
}  // namespace bufscope
