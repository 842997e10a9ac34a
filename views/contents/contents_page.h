#pragma once

#include "views/contents/viewed_pair.h"
#include "views/tables/tab_page.h"

class QComboBox;
class QMenu;
class QPushButton;

namespace bufscope {

class ContentsViewer;
class EmptyState;

/// Chooses a kept launch and one of its buffers, and shows that before and after, or in two runs.
class ContentsPage : public TabPage {
 public:
  explicit ContentsPage(Document& document);

  /// Null once the comparison is closed. Otherwise it turns to the first difference.
  void compareWith(std::shared_ptr<const EarlierRun> earlier);

 private:
  struct Launches {
    std::vector<SnapshotEntry> entries;
    Places places;
  };

  void refresh() override;
  void forget() override;
  void listLaunches();
  void followSelection();
  void loadLaunch();
  void listBuffers(std::shared_ptr<const SnapshotInfo> snapshot);
  void loadBuffer();
  void showViewer(const QString& heading, const QString& advice);
  void fillExports(QMenu& menu);
  /// On the document's worker.
  void exportBy(const QString& file, std::function<void(Session&)> write);

  QWidget* choices_;
  QComboBox* launch_;
  QComboBox* buffer_;
  QComboBox* kind_;
  QPushButton* export_;
  ContentsViewer* viewer_;
  EmptyState* empty_;
  Launches launches_;
  CallId chosen_{};
  BufferId wantedBuffer_{};
  bool goesToDivergence_ = false;
  std::shared_ptr<const SnapshotInfo> snapshot_;
  std::shared_ptr<const EarlierRun> earlier_;
  QueryChannel describing_{document_.runner()};
  QueryChannel loading_{document_.runner()};
};

}  // namespace bufscope
