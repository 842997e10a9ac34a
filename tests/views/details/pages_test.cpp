#include <gmock/gmock.h>

#include <QClipboard>
#include <QGuiApplication>

#include "model/report/report.h"
#include "tests/views/details/pane_test.h"

namespace bufscope {
namespace {

using testing::HasSubstr;
using testing::Not;
using DetailsPagesTest = PaneTest;

TEST_F(DetailsPagesTest, AFindingStepsThroughItsOccurrencesAndIsCopied) {
  open(example(20));
  const Finding worst = overview().findings.at(0);
  EXPECT_THAT(shownText(), HasSubstr("1 of 20"));
  for (const char* name :
       {"nextOccurrenceButton", "suppressButton", "copyButton", "openInEditorButton", "sourceCode"})
    EXPECT_EQ(named(name)->visibleRegion().boundingRect(), named(name)->rect()) << name;
  EXPECT_FALSE(named("previousOccurrenceButton")->isEnabled());

  click(named("nextOccurrenceButton"));
  press(Qt::Key_F7);
  EXPECT_THAT(shownText(), HasSubstr("3 of 20"));
  EXPECT_GT(document_.selection().time, worst.time);
  // Faster than the answers come.
  for (int i = 0; i < 19; ++i) QTest::keyClick(&pane_, Qt::Key_F7);
  settle();
  EXPECT_THAT(shownText(), HasSubstr("20 of 20"));
  press(Qt::Key_F7, Qt::ShiftModifier);
  EXPECT_THAT(shownText(), HasSubstr("19 of 20"));
  click(row("The text and the steps describe"));
  EXPECT_EQ(document_.selection(), Selection::of(worst));

  press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
  const std::string copied = QGuiApplication::clipboard()->text().toStdString();
  EXPECT_THAT(copied, HasSubstr("[kernel-on-mapped-buffer] (20 times)"));
  Session session(file_);
  EXPECT_THAT(textReport(Report(session), false), HasSubstr(copied));

  click(row("main · sensor_pipeline.cpp"));
  EXPECT_THAT(sourceLine(), Not(HasSubstr("clEnqueueNDRangeKernel")));
  const std::size_t folded = visible<StopButton>().size();
  QTest::keyClick(row("library frames"), Qt::Key_Return);
  settle();
  EXPECT_GT(visible<StopButton>().size(), folded);

  press(Qt::Key_F8);
  EXPECT_EQ(heading(), overview().findings.at(1).rule);
  press(Qt::Key_F8, Qt::ShiftModifier);
  EXPECT_EQ(heading(), worst.rule);
}

TEST_F(DetailsPagesTest, ABufferLeadsToItsEventsAndAWaitToWhatItAwaits) {
  open(example(4));
  for (const BufferInfo& buffer : overview().buffers)
    if (buffer.name.starts_with("heightMap")) document_.select({.buffer = buffer.id});
  settle();
  const std::string name = heading();
  EXPECT_THAT(shownText(), HasSubstr("WRITE_ONLY | ALLOC_HOST_PTR"));
  EXPECT_THAT(shownText(), HasSubstr("Mapped 4 times, always at one address"));
  EXPECT_THAT(shownText(), HasSubstr("has not released 3 events"));
  click(row("0x"));
  EXPECT_THAT(sourceLine(), HasSubstr("clEnqueueMapBuffer(queue_, heightMap_"));
  click(row("Released → 0"));
  EXPECT_THAT(sourceLine(), HasSubstr("clReleaseMemObject"));

  click(row("clEnqueueNDRangeKernel"));
  EXPECT_THAT(shownText(), HasSubstr("Nobody released it."));
  EXPECT_THAT(shownText(), HasSubstr("Queued for"));
  EXPECT_THAT(shownText(), HasSubstr("Global size"));
  EXPECT_THAT(row(QString::fromStdString("= " + name))->stop().note.toStdString(),
              HasSubstr("writes · global "));
  EXPECT_THAT(sourceLine(), HasSubstr("findObstacles_"));
  const CallId launch = document_.selection().call;
  const Stop wait = row("Awaited by clEnqueueMapBuffer")->stop();
  press(Qt::Key_Left, Qt::AltModifier);
  EXPECT_EQ(heading(), name);

  document_.select({.call = wait.call, .time = *wait.time});
  settle();
  EXPECT_EQ(heading(), "clEnqueueMapBuffer");
  EXPECT_THAT(shownText(), HasSubstr("CL_SUCCESS"));
  EXPECT_THAT(shownText(), HasSubstr("of its own"));
  EXPECT_THAT(shownText(), HasSubstr("The program asked for none."));
  click(row("bstacles · on Queue 1"));
  EXPECT_EQ(document_.selection().call, launch);
  EXPECT_EQ(document_.selection().track, TrackKind::QueueCommands);
}

TEST_F(DetailsPagesTest, ThousandsOfReferencesAreGroupedAndPagedAndMarkupStaysText) {
  open({BOARD_PROGRAM, "busy_buffer"});
  click(row("<b>whole</b> & #1 · 16 KiB"));
  EXPECT_EQ(heading(), "<b>whole</b> & #1");
  EXPECT_THAT(shownText(), HasSubstr("Retained · 1,500 times"));
  EXPECT_THAT(shownText(), HasSubstr("1–10 of 3,002"));
  EXPECT_LT(visible<StopButton>().size(), 40U);
  for (QAbstractButton* button : visible<QAbstractButton>()) {
    if (button->accessibleName() != "Last page") continue;
    click(button);
    break;
  }
  EXPECT_THAT(shownText(), HasSubstr("3,001–3,002 of 3,002"));

  // A refresh, as in a live run, leaves the page, the focus and the chosen row alone.
  StopButton* last = row("Released → 0");
  click(last);
  last->setFocus();
  document_.rereadSuppressionFiles();
  settle();
  EXPECT_EQ(pane_.focusWidget(), row("Released → 0"));
  EXPECT_TRUE(row("Released → 0")->isChecked());

  click(row("<i>half"));
  EXPECT_EQ(heading(), "<i>half");
  EXPECT_THAT(shownText(), HasSubstr("Part of"));
  for (const QLabel* label : visible<QLabel>()) EXPECT_EQ(label->textFormat(), Qt::PlainText);
  EXPECT_THAT(row("<b>whole")->toolTip().toStdString(), HasSubstr("&lt;b&gt;whole"));
  click(named("backButton"));
  EXPECT_EQ(heading(), "<b>whole</b> & #1");
}

TEST_F(DetailsPagesTest, ACleanRunSaysWhatWasCheckedAndItsLanesWhatTheyAre) {
  open(example(2, true));
  EXPECT_EQ(heading(), "sensor_pipeline");
  EXPECT_THAT(shownText(), HasSubstr("Nothing was found in this run."));
  EXPECT_THAT(shownText(), HasSubstr("--check access also finds"));
  EXPECT_THAT(shownText(), HasSubstr(overview().devices.at(0).platform));
  EXPECT_FALSE(named("suppressButton")->isVisible());
  click(named("copyButton"));
  EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(), HasSubstr("Exited with 0"));

  document_.select({.queue = overview().queues.at(0).id});
  settle();
  EXPECT_THAT(shownText(), HasSubstr("In order"));
  EXPECT_THAT(sourceLine(), HasSubstr("clCreateCommandQueue"));
  document_.select({.thread = overview().threads.at(0).id});
  settle();
  EXPECT_EQ(heading(), "Main thread");
  EXPECT_THAT(shownText(), HasSubstr(std::to_string(overview().threads.at(0).tid)));
}

}  // namespace
}  // namespace bufscope
