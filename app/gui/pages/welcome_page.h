#pragma once

#include <QScrollArea>

#include "app/gui/launch/examples.h"

class QVBoxLayout;

namespace bufscope {

/// What the window shows with no session: ways to start, recent sessions and the examples.
class WelcomePage : public QScrollArea {
  Q_OBJECT

 public:
  /// Each action gets a card, with its icon text, its tooltip and its shortcut.
  explicit WelcomePage(const QList<QAction*>& starts);

  /// It also does this whenever it comes into view.
  void listRecentFiles();

 signals:
  void fileChosen(const QString& file);
  void exampleChosen(const bufscope::Launch& launch);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void addStarts(QVBoxLayout& column, const QList<QAction*>& starts);
  void addExamples(QVBoxLayout& column);

  QWidget* lastStart_ = nullptr;
  QWidget* recent_ = new QWidget;
};

}  // namespace bufscope
