#pragma once

#include <QAction>
#include <QList>

#include "app/gui/file_tasks.h"

namespace bufscope {

/// The window's own actions, with their words and keys. MainWindow says what they do.
struct Commands {
  struct Export {
    QAction* action;
    ExportFormat format;
    bool visibleRange;
  };

  explicit Commands(QObject* owner);

  /// The ways to begin. Each has a card on the welcome page, a button and a menu entry.
  QList<QAction*> starts() const { return {launch, connect, open}; }

  QAction* launch;
  QAction* connect;
  QAction* open;
  QAction* stop;
  QAction* detach;
  QAction* runAgain;
  QAction* runComparingAll;
  QAction* editLaunch;
  QAction* save;
  QAction* compare;
  QAction* comparePrevious;
  QList<Export> exports;
  QAction* close;
  QAction* cancelLoading;
  QAction* quit;
  QAction* search;
  QAction* nextPane;
  QAction* previousPane;
  QAction* resetLayout;
  QAction* manual;
  QAction* rules;
  QAction* troubleshooting;
  QAction* glossary;
  QAction* shortcuts;
  QAction* about;
};

}  // namespace bufscope
