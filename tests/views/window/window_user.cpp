#include "tests/views/window/window_user.h"

#include <algorithm>

#include <QAccessible>
#include <QApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QTest>

namespace bufscope {

void WindowUser::SetUp() {
  window_.resize(1280, 720);
  window_.show();
  activate();
  QObject::connect(&watch_, &QTimer::timeout, [this] { replyToDialog(); });
  watch_.start(10);
}

void WindowUser::TearDown() { EXPECT_EQ(replies_.size(), 0U) << "a dialog did not come"; }

void WindowUser::activate() {
  window_.activateWindow();
  ASSERT_TRUE(QTest::qWaitForWindowActive(&window_));
}

QWidget& WindowUser::named(const QWidget& within, const QString& name) {
  for (QWidget* widget : within.findChildren<QWidget*>())
    if (widget->isVisible() && widget->accessibleName() == name) return *widget;
  throw std::runtime_error("nothing in view is named " + name.toStdString());
}

bool WindowUser::shows(const QWidget& within, const QString& text) {
  const QList<QWidget*> widgets = within.findChildren<QWidget*>();
  return std::any_of(widgets.begin(), widgets.end(), [&text](const QWidget* widget) {
    return widget->isVisible() && widget->property("text").toString().contains(text);
  });
}

std::vector<std::string> WindowUser::nameless(const QWidget& within) {
  std::vector<std::string> found;
  for (QWidget* widget : within.findChildren<QWidget*>()) {
    if (!widget->isVisible() || (widget->focusPolicy() & Qt::TabFocus) == 0 || widget->focusProxy())
      continue;
    if (QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty() &&
        widget->accessibleName().isEmpty())
      found.push_back(std::string(widget->metaObject()->className()) + " in " +
                      widget->parentWidget()->metaObject()->className());
  }
  return found;
}

void WindowUser::click(const QWidget& within, const QString& name) {
  QWidget& widget = named(within, name);
  EXPECT_TRUE(widget.isEnabled()) << name.toStdString();
  QTest::mouseClick(&widget, Qt::LeftButton, {}, QPoint(10, widget.height() / 2));
}

void WindowUser::click(const QString& name) {
  QApplication::processEvents();
  click(window_, name);
}

void WindowUser::type(const QWidget& within, const QString& name, const QString& text) {
  QWidget& field = named(within, name);
  QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClick(&field, Qt::Key_Delete);
  QTest::keyClicks(&field, text);
}

void WindowUser::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  activate();
  QTest::keyClick(window_.windowHandle(), key, modifiers);
}

QAction& WindowUser::action(const QString& text) const {
  for (QAction* each : window_.findChildren<QAction*>())
    if (each->text().remove('&').startsWith(text)) return *each;
  throw std::runtime_error("there is no action " + text.toStdString());
}

void WindowUser::drop(const QString& file) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(file)});
  const QPoint at = window_.rect().center();
  QDragEnterEvent enter(at, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(&window_, &enter);
  EXPECT_TRUE(enter.isAccepted());
  QDropEvent release(at, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(&window_, &release);
  EXPECT_EQ(release.dropAction(), Qt::CopyAction);
  QApplication::processEvents();
}

void WindowUser::expectDialogs(std::initializer_list<Reply> replies) {
  replies_.insert(replies_.end(), replies);
}

WindowUser::Reply WindowUser::answer(QMessageBox::StandardButton button) {
  return [button](QWidget& dialog) {
    QAbstractButton* offered = dynamic_cast<QMessageBox&>(dialog).button(button);
    if (!offered) throw std::runtime_error("that is another question");
    QTest::mouseClick(offered, Qt::LeftButton);
  };
}

WindowUser::Reply WindowUser::choose(const QString& file) {
  return [file](QWidget& dialog) {
    auto* name = dynamic_cast<QFileDialog&>(dialog).findChild<QLineEdit*>("fileNameEdit");
    name->setText(file);
    QTest::keyClick(name, Qt::Key_Return);
  };
}

void WindowUser::replyToDialog() {
  auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
  if (!dialog) return;
  // Not from within the timer's signal, which stays silent until a nested dialog has closed.
  watch_.stop();
  QTimer::singleShot(0, dialog, [this, dialog] {
    watch_.start();
    try {
      if (replies_.empty()) throw std::runtime_error("no dialog was expected");
      const Reply reply = replies_.front();
      replies_.pop_front();
      reply(*dialog);
    } catch (const std::exception& error) {
      ADD_FAILURE() << dialog->windowTitle().toStdString() << ": " << error.what();
      dialog->reject();
    }
  });
}

void WindowUser::awaitReplies() {
  ASSERT_TRUE(
      eventually([this] { return replies_.empty() && !QApplication::activeModalWidget(); }));
}

void WindowUser::open(const std::filesystem::path& file) {
  window_.openFile(file);
  awaitSession();
}

void WindowUser::awaitFinding() {
  ASSERT_TRUE(eventually([this] {
    return !overview().findings.empty() || window_.workspace().phase() == Workspace::Phase::Failed;
  }));
  ASSERT_FALSE(overview().findings.empty()) << window_.workspace().failure().message.toStdString();
}

void WindowUser::awaitSession() {
  const Workspace& workspace = window_.workspace();
  ASSERT_TRUE(eventually([&] {
    return (workspace.session() && window_.document().runner().idle()) ||
           workspace.phase() == Workspace::Phase::Failed;
  }));
  ASSERT_TRUE(workspace.session()) << workspace.failure().message.toStdString();
  QApplication::processEvents();
}

}  // namespace bufscope
