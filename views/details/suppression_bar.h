#pragma once

#include <QPointer>
#include <QWidget>

#include "views/shared/document.h"

class QLabel;
class QMenu;

namespace bufscope {

class LineLabel;
class LinkButton;
class SuppressDialog;

/// Says which suppression files apply, and has the actions that change them. It is hidden while
/// none does.
class SuppressionBar : public QWidget {
 public:
  explicit SuppressionBar(Document& document);

  /// For a finding that is suppressed, it offers to take the entry out again.
  QAction* suppressAction() const { return suppress_; }
  QAction* undoAction() const { return undo_; }
  QMenu* filesMenu() const { return files_; }

 private:
  struct Added {
    Suppression entry;
    FindingId finding{};
  };

  void refresh();
  void listFiles();
  void offer();
  void append(const QString& file, const std::string& line, FindingId finding);
  void confirmRemoval(const Added& added);
  void remove(const Added& added);
  void loadFile();

  Document& document_;
  QueryChannel offering_;
  QueryChannel writing_;
  std::vector<Added> added_;  ///< Since the session was opened, the latest last.
  QStringList listed_;
  QString failure_;
  QPointer<SuppressDialog> dialog_;

  QAction* suppress_;
  QAction* undo_;
  QMenu* files_;
  LineLabel* status_;
  LinkButton* undoButton_;
  QLabel* problem_;
};

}  // namespace bufscope
