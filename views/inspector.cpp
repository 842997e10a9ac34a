#include "views/inspector.h"

#include <QBoxLayout>
#include <QSplitter>

#include "views/details/details_pane.h"
#include "views/summary/summary_strip.h"
#include "views/tabs.h"
#include "views/timeline/search_box.h"
#include "views/timeline/timeline_input.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

constexpr int kTabsPercent = 30;
constexpr int kDetailsPercent = 28;

QSplitter* split(Qt::Orientation orientation, QWidget* main, QWidget* side) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(1);
  splitter->addWidget(main);
  splitter->addWidget(side);
  splitter->setCollapsible(0, false);
  return splitter;
}

void giveSide(QSplitter& splitter, int percent) {
  // Sizes above any minimum count only as proportions.
  splitter.setSizes({100 * (100 - percent), 100 * percent});
}

}  // namespace

Inspector::Inspector(Document& document)
    : document_(document),
      summary_(new SummaryStrip(document)),
      timeline_(new TimelineView(document)),
      timelineInput_(new TimelineInput(*timeline_)),
      tabs_(new Tabs(document)),
      details_(new DetailsPane(document)),
      rows_(split(Qt::Vertical, timeline_, tabs_)),
      columns_(split(Qt::Horizontal, rows_, details_)) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(summary_);
  column->addWidget(columns_, 1);
  setFocusProxy(timeline_);
  resetLayout();
  connect(tabs_, &QTabWidget::currentChanged, this, &Inspector::fitTabs);
  connect(&document, &Document::opened, this, &Inspector::fitTabs);
}

void Inspector::fitTabs() {
  constexpr int kPicturesPercent = 62;
  if (tabs_->wantsRoom() == !usualRows_.isEmpty()) return;
  if (!tabs_->wantsRoom()) return void(rows_->restoreState(std::exchange(usualRows_, {})));
  usualRows_ = rows_->saveState();
  const QList<int> sizes = rows_->sizes();
  if (100 * sizes.last() <= kPicturesPercent * (sizes.first() + sizes.last()))
    giveSide(*rows_, kPicturesPercent);
}

QWidget* Inspector::makeSearchBox() { return new SearchBox(document_, *timeline_); }
QAction* Inspector::followAction() const { return timelineInput_->followAction(); }
QList<QAction*> Inspector::timelineActions() const { return timelineInput_->actions(); }
QList<QAction*> Inspector::tabActions() const { return tabs_->actions(); }
QList<QAction*> Inspector::findingActions() const { return details_->actions(); }

QList<QWidget*> Inspector::panes() const { return {summary_, timeline_, tabs_, details_}; }

void Inspector::compareWith(const QString& name, Document::Opener before) {
  if (rows_->sizes().last() == 0) giveSide(*rows_, kTabsPercent);
  tabs_->compareWith(name, std::move(before));
}

QVariantMap Inspector::layoutState() const {
  return {{"rows", usualRows_.isEmpty() ? rows_->saveState() : usualRows_},
          {"columns", columns_->saveState()},
          {"tab", tabs_->currentIndex()}};
}

void Inspector::restoreLayout(const QVariantMap& state) {
  rows_->restoreState(state.value("rows").toByteArray());
  columns_->restoreState(state.value("columns").toByteArray());
  // A comparison's tab is gone by now.
  const int tab = state.value("tab").toInt();
  if (tab >= 0 && tab < tabs_->count() && tabs_->isTabVisible(tab)) tabs_->setCurrentIndex(tab);
}

void Inspector::resetLayout() {
  usualRows_.clear();
  giveSide(*rows_, kTabsPercent);
  giveSide(*columns_, kDetailsPercent);
  tabs_->setCurrentIndex(0);
}

}  // namespace bufscope
