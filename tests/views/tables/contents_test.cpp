#include <gmock/gmock.h>

#include <QComboBox>
#include <QProcess>
#include <QPushButton>
#include <QTest>

#include "model/session/recording.h"
#include "tests/views/tables/tabs_fixture.h"
#include "views/contents/contents_viewer.h"
#include "views/contents/picture_panes.h"
#include "views/contents/value_table.h"

namespace bufscope {
namespace {

const std::string kSnapshotSample = SNAPSHOT_SAMPLE;

class ContentsTab : public TabsTest {
 protected:
  template <typename Widget>
  Widget& named(const QString& name) const {
    for (Widget* widget : shown<Widget>())
      if (widget->accessibleName() == name) return *widget;
    throw std::runtime_error("nothing is called " + name.toStdString());
  }
  ContentsViewer& viewer() {
    EXPECT_TRUE(eventually([this] {
      const auto viewers = shown<ContentsViewer>();
      return document_.runner().idle() && !viewers.empty() && viewers[0]->isSettled();
    }));
    return *shown<ContentsViewer>().at(0);
  }
  void next(const QString& field) {
    press(named<QComboBox>(field), Qt::Key_Down);
    viewer();
  }
};

TEST_F(ContentsTab, SaysHowToGetSnapshots) {
  open(record(example(2)));
  clickTab("Contents");
  EXPECT_THAT(words(), testing::HasSubstr("--snapshots 2"));
}

TEST_F(ContentsTab, ShowsEachBufferTypedAndFollowsTheSelection) {
  open(kSnapshotSample);
  clickTab("Contents");
  EXPECT_EQ(viewer().shown().type.name, "float");
  next("Launch");
  EXPECT_EQ(document_.selection().call, viewer().shown().pair->snapshot.call);
  EXPECT_EQ(named<QComboBox>("Buffer").currentText().toStdString(), "#3 luma · changed");
  press(named<QComboBox>("Buffer"), Qt::Key_Up);
  EXPECT_EQ(viewer().shape(), (PictureShape{PixelFormat::Yuyv, 192}));
  named<QPushButton>("Table").click();
  EXPECT_EQ(shown<ValueTable>().at(0)->cellsOf(1), (QStringList{"[1]", "160", "", ""}));
}

TEST_F(ContentsTab, ShowsBothRunsAtTheirFirstDifference) {
  const auto here = scratch("here.bufscope");
  Recording recording({.command = {EDGE_PROGRAM, "--frames", "1"}, .capture = {.snapshots = 1}},
                      here);
  recording.run();
  recording.keep();
  tabs_.resize(900, 400);
  open(kSnapshotSample);
  tabs_.compareWith("here", openerOf(here));
  ASSERT_TRUE(eventually(
      [this] { return words().find("First difference: sharpen") != std::string::npos; }));
  named<QPushButton>("Show both runs' contents").click();
  EXPECT_GT(viewer().shown().marks->different.elements, 0);
  const QImage picture =
      shown<PicturePanes>().at(0)->grab().toImage().convertToFormat(QImage::Format_ARGB32);
  const std::span pixels(reinterpret_cast<const QRgb*>(picture.constBits()),
                         picture.sizeInBytes() / sizeof(QRgb));
  EXPECT_GT(std::ranges::count(pixels, kDifferenceColour), 500);
  named<QPushButton>("Table").click();
  const ValueTable& values = *shown<ValueTable>().at(0);
  EXPECT_EQ(values.cellsOf(values.currentRow()),
            (QStringList{"[5976]", "230", "0", "differs · -230"}));
  named<QPushButton>("Go to the next number that differs").click();
  EXPECT_EQ(values.currentRow(), 5977);
}

TEST_F(ContentsTab, ThePictureCanBeExportedWithNoWindow) {
  const QString file = QString::fromStdString(scratch("frame.png"));
  const CallId call = Document::Opener(openerOf(kSnapshotSample))({})->snapshots().all().at(1).call;
  ASSERT_EQ(
      QProcess::execute(GUI_PROGRAM,
                        {"export", QString::fromStdString(kSnapshotSample), "--format", "png",
                         "--call", QString::number(number(call)), "--buffer", "1", "-o", file}),
      0);
  const QImage picture(file);
  EXPECT_EQ(picture.size(), QSize(192, 144));
  EXPECT_GT(qBlue(picture.pixel(0, 0)), qRed(picture.pixel(0, 0)));
}

}  // namespace
}  // namespace bufscope
