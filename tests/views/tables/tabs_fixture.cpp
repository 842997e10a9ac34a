#include "tests/views/tables/tabs_fixture.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QApplication>
#include <QHeaderView>
#include <QLabel>
#include <QTabBar>
#include <QTest>

#include "model/database/inspection.h"
#include "model/database/sqlite.h"
#include "model/session/open.h"

namespace bufscope {

void TabsTest::SetUp() {
  tabs_.resize(920, 170);
  tabs_.show();
  ASSERT_TRUE(QTest::qWaitForWindowActive(&tabs_));
  QObject::connect(&document_, &Document::failed,
                   [](const QString& message) { ADD_FAILURE() << message.toStdString(); });
}

void TabsTest::alter(const std::filesystem::path& file, const char* sql) {
  Database database(file, Database::Mode::Write);
  database.execute(sql);
  schema::storeChecksums(database);
}

Document::Opener TabsTest::openerOf(const std::filesystem::path& file) {
  return [file](const std::stop_token&) { return openSession(file); };
}

void TabsTest::open(const std::filesystem::path& file) {
  document_.open(openerOf(file));
  settle();
  document_.setRange(TimeRange::ofRun(document_.overview()->summary.duration));
  settle();
}

void TabsTest::settle() {
  for (Table* each : shown<Table>()) {
    QAbstractItemModel* model = each->model();
    if (!model->findChild<QAbstractItemModelTester*>())
      new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::Fatal,
                                   model);
  }
  ASSERT_TRUE(eventually([this] { return document_.runner().idle(); }));
  QApplication::processEvents();
  tabs_.grab();
}

void TabsTest::clickTab(const QString& title) {
  int index = 0;
  while (index < tabs_.count() && !tabs_.tabText(index).startsWith(title)) ++index;
  QTest::mouseClick(tabs_.tabBar(), Qt::LeftButton, {}, tabs_.tabBar()->tabRect(index).center());
  ASSERT_EQ(tabs_.currentIndex(), index);
  settle();
}

void TabsTest::clickControl() {
  for (QAbstractButton* button : tabs_.cornerWidget()->findChildren<QAbstractButton*>())
    if (button->isVisible()) {
      QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
      break;
    }
  QApplication::processEvents();
  settle();
}

std::string TabsTest::words() const {
  QStringList texts;
  for (const QLabel* label : shown<QLabel>()) texts << label->text();
  return texts.join('\n').toStdString();
}

int TabsTest::rowCount() const { return table().model()->rowCount(); }

std::string TabsTest::cell(int row, int column) const {
  return table().model()->index(row, column).data().toString().toStdString();
}

std::vector<std::string> TabsTest::cellsOf(int column) const {
  std::vector<std::string> cells(rowCount());
  for (int row = 0; row < std::ssize(cells); ++row) cells[row] = cell(row, column);
  return cells;
}

void TabsTest::clickRow(int row) {
  const QModelIndex index = table().model()->index(row, 0);
  table().scrollTo(index);
  QTest::mouseClick(table().viewport(), Qt::LeftButton, {}, table().visualRect(index).center());
  settle();
}

void TabsTest::clickHeading(int column) {
  QHeaderView& header = *table().header();
  QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                    {header.sectionViewportPosition(column) + header.sectionSize(column) / 2, 8});
  settle();
}

void TabsTest::press(QWidget& widget, Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(&widget, key, modifiers);
  settle();
}

void TabsTest::drag(QWidget& widget, QPoint from, QPoint to) {
  QTest::mousePress(&widget, Qt::LeftButton, {}, from);
  QTest::mouseRelease(&widget, Qt::LeftButton, {}, to);
  settle();
}

void TabsTest::filter(const QString& text) {
  document_.setFilter(text);
  settle();
}

}  // namespace bufscope
