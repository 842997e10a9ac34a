#pragma once

#include <QAbstractButton>
#include <QLabel>
#include <QTest>

#include "model/data/error.h"
#include "model/session/open.h"
#include "tests/views/example_run.h"
#include "views/details/details_pane.h"
#include "views/details/stop_button.h"
#include "views/source/source_view.h"

namespace bufscope {

/// The details pane alone, as small as in a window of 1280×720.
class PaneTest : public ExampleRun {
 protected:
  void open(const std::vector<std::string>& command) {
    file_ = record(command);
    pane_.resize(350, 590);
    pane_.show();
    reopen();
  }

  void reopen() {
    document_.open([file = file_](const std::stop_token&) { return openSession(file); });
    settle();
  }

  void settle() {
    ASSERT_TRUE(eventually([this] { return document_.runner().idle(); }));
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    QCoreApplication::processEvents();
    pane_.grab();
  }

  template <typename Widget>
  std::vector<Widget*> visible() const {
    std::vector<Widget*> found;
    for (QWidget* child : pane_.findChildren<QWidget*>())
      if (auto* widget = dynamic_cast<Widget*>(child); widget && widget->isVisible())
        found.push_back(widget);
    return found;
  }

  template <typename Widget = QWidget>
  Widget* named(const char* name) const {
    auto* widget = pane_.findChild<Widget*>(name);
    if (!widget) throw Error(std::string("no widget is named ") + name);
    return widget;
  }

  /// The first whose words hold `text`.
  StopButton* row(const QString& text) const {
    for (StopButton* button : visible<StopButton>())
      if (button->accessibleName().contains(text)) return button;
    throw Error("no row holds " + text.toStdString() + " in\n" + shownText());
  }

  std::string shownText() const {
    QStringList texts;
    for (const QLabel* label : visible<QLabel>()) texts << label->text();
    for (const StopButton* button : visible<StopButton>()) texts << button->accessibleName();
    return texts.join('\n').toStdString();
  }

  std::string heading() const { return named<QLabel>("detailsHeading")->text().toStdString(); }
  std::string sourceLine() const {
    return visible<SourceView>().at(0)->highlightedLine().toStdString();
  }
  const Overview& overview() const { return *document_.overview(); }

  void click(QWidget* widget) {
    ASSERT_TRUE(widget->isVisible());
    QTest::mouseClick(widget, Qt::LeftButton, {}, {8, widget->height() / 2});
    settle();
  }

  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    pane_.activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&pane_));
    QTest::keyClick(&pane_, key, modifiers);
    settle();
  }

  void type(const char* field, const QString& text) {
    QTest::keyClick(named(field), Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(named(field), text);
  }

  void chooseFile(const char* dialog, const std::filesystem::path& file) {
    auto* name = named(dialog)->findChild<QWidget*>("fileNameEdit");
    QTest::keyClicks(name, file.c_str());
    QTest::keyClick(name, Qt::Key_Return);
    settle();
  }

  std::filesystem::path file_;
  Document document_;
  DetailsPane pane_{document_};
};

}  // namespace bufscope
