#pragma once

#include <QStackedWidget>

#include "views/shared/document.h"

class QTreeView;

namespace bufscope {

class EmptyState;
class FindingsModel;

/// The list of findings. Choosing a row selects and frames its finding, and the other way round.
class FindingsView : public QStackedWidget {
 public:
  explicit FindingsView(Document& document);

 private:
  void takeOverview();
  void takeSelection();
  void choose(const QModelIndex& index);

  Document& document_;
  FindingsModel* model_;
  QTreeView* list_;
  EmptyState* empty_;
  bool mirroring_ = false;  ///< The list is being made to match the document.
};

}  // namespace bufscope
