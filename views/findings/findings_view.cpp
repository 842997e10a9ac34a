#include "views/findings/findings_view.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTreeView>

#include "views/findings/findings_model.h"
#include "views/shared/empty_state.h"
#include "views/shared/labels.h"

namespace bufscope {
namespace {

class FindingDelegate : public QStyledItemDelegate {
 public:
  explicit FindingDelegate(FindingsModel& model) : QStyledItemDelegate(&model), model_(model) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return {QStyledItemDelegate::sizeHint(option, index).width(), 28};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const Theme& theme = themeOf(option.palette);
    const Finding* finding = model_.findingAt(index);
    if (option.state.testFlag(QStyle::State_Selected))
      painter->fillRect(option.rect, theme.selected);
    QRectF area = option.rect.adjusted(12, 0, -2, 0);
    if (finding && index.column() == FindingsModel::kTitle) {
      paintSeverityMark(*painter, {area.left() + kSeverityMarkSize / 2, area.center().y()},
                        finding->severity, theme);
      area.setLeft(area.left() + kSeverityMarkSize + 8);
    }
    paintText(*painter, area, index.data().toString(), TextRole::Body,
              index.column() == FindingsModel::kWhere ? theme.accent : theme.text);
  }

 private:
  const FindingsModel& model_;
};

}  // namespace

FindingsView::FindingsView(Document& document)
    : document_(document),
      model_(new FindingsModel(this)),
      list_(new QTreeView),
      empty_(new EmptyState) {
  list_->setAccessibleName("Findings");
  list_->setModel(model_);
  list_->setItemDelegate(new FindingDelegate(*model_));
  list_->setFrameShape(QFrame::NoFrame);
  list_->setRootIsDecorated(false);
  list_->setUniformRowHeights(true);
  QHeaderView* header = list_->header();
  header->setStretchLastSection(false);
  header->setSectionResizeMode(FindingsModel::kTitle, QHeaderView::Stretch);
  header->resizeSection(FindingsModel::kBuffer, 130);
  header->resizeSection(FindingsModel::kTimes, 80);
  header->resizeSection(FindingsModel::kEvidence, 90);
  header->resizeSection(FindingsModel::kWhere, 200);
  addWidget(list_);
  addWidget(empty_);

  connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& selected) {
            if (!mirroring_ && !selected.isEmpty()) choose(selected.first().topLeft());
          });
  // A click on the selected row brings the timeline back to it.
  connect(list_, &QTreeView::pressed, this, &FindingsView::choose);
  connect(list_, &QTreeView::activated, this, &FindingsView::choose);
  connect(&document, &Document::overviewChanged, this, &FindingsView::takeOverview);
  connect(&document, &Document::selectionChanged, this, &FindingsView::takeSelection);
  takeOverview();
}

void FindingsView::takeOverview() {
  const Overview& overview = *document_.overview();
  model_->setOverview(document_.overview());
  if (!overview.summary.finished)
    empty_->setText("No findings so far", "They appear here while the program runs.");
  else if (overview.summary.complete)
    empty_->setText("No findings", "No rule was broken in this run.");
  else
    empty_->setText("No findings", "No rule was broken in the part of the run that was captured.");
  setCurrentWidget(overview.findings.empty() ? static_cast<QWidget*>(empty_) : list_);
  takeSelection();
}

void FindingsView::takeSelection() {
  const QScopedValueRollback guard(mirroring_, true);
  const QModelIndex index = model_->indexOf(document_.selection().finding);
  if (!index.isValid())
    list_->clearSelection();
  else if (!list_->selectionModel()->isSelected(index))
    list_->selectionModel()->setCurrentIndex(
        index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void FindingsView::choose(const QModelIndex& index) {
  if (const Finding* finding = model_->findingAt(index)) document_.reveal(*finding);
}

}  // namespace bufscope
