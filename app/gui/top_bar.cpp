#include "app/gui/top_bar.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QEvent>
#include <QMenu>
#include <QMenuBar>
#include <QToolBar>

#include "app/gui/appearance.h"
#include "app/gui/commands.h"
#include "app/gui/paths.h"
#include "app/gui/recent_files.h"
#include "views/inspector.h"

namespace bufscope {
namespace {

/// Keeps the letters typed in an open menu from the timeline's single-letter shortcuts.
class MenuKeyGuard : public QObject {
 public:
  explicit MenuKeyGuard(QMenu& menu) : QObject(&menu) { menu.installEventFilter(this); }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() != QEvent::ShortcutOverride) return false;
    event->accept();
    return true;
  }
};

void addThemeMenu(QMenu& parent) {
  QMenu* menu = parent.addMenu("T&heme");
  auto* group = new QActionGroup(menu);
  for (const auto& [name, choice] :
       {std::pair{"&System", ThemeChoice::System}, std::pair{"&Light", ThemeChoice::Light},
        std::pair{"&Dark", ThemeChoice::Dark}}) {
    QAction* action = group->addAction(menu->addAction(name));
    action->setCheckable(true);
    action->setChecked(choice == savedTheme());
    QObject::connect(action, &QAction::triggered, menu, [chosen = choice] {
      saveTheme(chosen);
      applyTheme(chosen);
    });
  }
}

}  // namespace

TopBar::TopBar(const Commands& commands, Inspector& inspector)
    : menus_(new QMenuBar), tools_(new QToolBar), search_(inspector.makeSearchBox()) {
  setObjectName("topBar");
  menus_->setNativeMenuBar(false);
  menus_->setAccessibleName("Menus");
  menus_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  addFileMenu(commands);

  QMenu* view = menus_->addMenu("&View");
  inspectorMenus_ << view->addMenu("&Timeline") << view->addMenu("Ta&bs");
  inspectorMenus_[0]->addActions(inspector.timelineActions());
  inspectorMenus_[1]->addActions(inspector.tabActions());
  view->addSeparator();
  view->addActions({commands.search, commands.nextPane, commands.previousPane});
  view->addSeparator();
  addThemeMenu(*view);
  view->addAction(commands.resetLayout);

  inspectorMenus_ << menus_->addMenu("F&inding");
  inspectorMenus_.last()->addActions(inspector.findingActions());
  menus_->addMenu("&Help")->addActions({commands.manual, commands.rules, commands.troubleshooting,
                                        commands.glossary, commands.shortcuts, commands.about});
  for (QMenu* menu : menus_->findChildren<QMenu*>()) new MenuKeyGuard(*menu);

  tools_->setAccessibleName("Toolbar");
  addButtons(commands.starts());
  tools_->addSeparator();
  addButtons({commands.stop, commands.detach, commands.runAgain, commands.save});
  tools_->addSeparator();
  addButtons({inspector.followAction()});

  search_->setMinimumWidth(160);
  search_->setMaximumWidth(340);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(2, 0, 10, 1);
  row->setSpacing(4);
  row->addWidget(menus_);
  row->addWidget(tools_);
  row->addStretch();
  row->addWidget(search_, 1);
}

void TopBar::addFileMenu(const Commands& commands) {
  QMenu* file = menus_->addMenu("&File");
  file->addActions(commands.starts());
  QMenu* recent = file->addMenu("Open &Recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(*recent); });
  file->addSeparator();
  file->addActions({commands.stop, commands.detach, commands.runAgain, commands.runComparingAll,
                    commands.editLaunch});
  file->addSeparator();
  file->addAction(commands.save);
  QMenu* exports = file->addMenu("&Export");
  for (const bool visibleRange : {false, true}) {
    exports->addSeparator();
    for (const Commands::Export& entry : commands.exports)
      if (entry.visibleRange == visibleRange) exports->addAction(entry.action);
  }
  file->addActions({commands.compare, commands.comparePrevious});
  file->addSeparator();
  file->addActions({commands.close, commands.quit});
}

void TopBar::listRecentFiles(QMenu& menu) {
  menu.clear();
  const QStringList files = recentFiles();
  int position = 0;
  for (const QString& file : files) {
    const QString name = menu.fontMetrics().elidedText(shortPath(file), Qt::ElideMiddle, 560);
    // In a menu, & marks a mnemonic and a tab begins the shortcut.
    const QString text = QString(name).replace('&', "&&").replace('\t', ' ');
    connect(menu.addAction('&' + QString::number(++position) + "  " + text), &QAction::triggered,
            this, [this, file] { emit recentFileChosen(file); });
  }
  menu.addSeparator();
  QAction* forget = menu.addAction(files.isEmpty() ? "No Recent Sessions" : "&Clear the List");
  forget->setEnabled(!files.isEmpty());
  connect(forget, &QAction::triggered, this, [this] {
    forgetRecentFiles();
    emit recentFilesForgotten();
  });
}

void TopBar::addButtons(const QList<QAction*>& actions) {
  tools_->addActions(actions);
  for (QAction* action : actions) {
    QWidget* button = tools_->widgetForAction(action);
    button->setFocusPolicy(Qt::TabFocus);
    button->setAccessibleName(action->iconText());
  }
}

void TopBar::setInspecting(bool inspecting) {
  search_->setVisible(inspecting);
  for (QMenu* menu : std::as_const(inspectorMenus_)) menu->menuAction()->setEnabled(inspecting);
}

}  // namespace bufscope
