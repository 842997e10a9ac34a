#pragma once

#include <QFrame>

class QMenu;
class QMenuBar;
class QToolBar;

namespace bufscope {

struct Commands;
class Inspector;

/// The menus, the buttons and the search box, in one row: a small screen needs its height for
/// lanes.
class TopBar : public QFrame {
  Q_OBJECT

 public:
  TopBar(const Commands& commands, Inspector& inspector);

  const QMenuBar& menus() const { return *menus_; }
  QWidget* searchBox() const { return search_; }
  /// Offers what acts on the inspector only while that is in view.
  void setInspecting(bool inspecting);

 signals:
  void recentFileChosen(const QString& file);
  void recentFilesForgotten();

 private:
  void addFileMenu(const Commands& commands);
  void listRecentFiles(QMenu& menu);
  void addButtons(const QList<QAction*>& actions);

  QMenuBar* menus_;
  QToolBar* tools_;
  QWidget* search_;
  QList<QMenu*> inspectorMenus_;
};

}  // namespace bufscope
