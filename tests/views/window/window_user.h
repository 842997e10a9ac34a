#pragma once

#include <QAbstractButton>
#include <QMessageBox>
#include <QTimer>
#include <deque>
#include <functional>

#include "app/gui/main_window.h"
#include "tests/views/example_run.h"

namespace bufscope {

/// The real window, and a user who works it with mouse and keys.
class WindowUser : public ExampleRun {
 protected:
  using Reply = std::function<void(QWidget& dialog)>;
  static constexpr int kEndless = 1'000'000;

  void SetUp() override;
  void TearDown() override;

  const Overview& overview() { return *window_.document().overview(); }
  QString path(const std::string& name) const { return scratch(name).c_str(); }

  /// The visible widget with this accessible name. Throws if there is none.
  static QWidget& named(const QWidget& within, const QString& name);
  template <typename Widget>
  static Widget& named(const QWidget& within, const QString& name) {
    return dynamic_cast<Widget&>(named(within, name));
  }
  /// Whether a visible label or button has this within its text.
  static bool shows(const QWidget& within, const QString& text);
  /// The class of each widget that Tab reaches and that has no name for a screen reader.
  static std::vector<std::string> nameless(const QWidget& within);

  static void click(const QWidget& within, const QString& name);
  void click(const QString& name);
  /// In place of what the field held.
  static void type(const QWidget& within, const QString& name, const QString& text);
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  QAction& action(const QString& text) const;
  void drop(const QString& file);

  /// Each reply waits for the next dialog. One that none waits for fails the test.
  void expectDialogs(std::initializer_list<Reply> replies);
  static Reply answer(QMessageBox::StandardButton button);
  static Reply choose(const QString& file);
  void awaitReplies();

  void open(const std::filesystem::path& file);
  void awaitFinding();
  /// Until the session is finished, at rest and drawn.
  void awaitSession();

  MainWindow window_;

 private:
  void activate();
  void replyToDialog();

  std::deque<Reply> replies_;
  QTimer watch_;
};

}  // namespace bufscope
