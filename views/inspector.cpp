#include "views/inspector.h"

#include <QBoxLayout>
#include <QSplitter>

#include "views/details/details_pane.h"
#include "views/summary/summary_strip.h"
#include "views/tables/tabs.h"
#include "views/timeline/timeline_input.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

/// `side` starts with `sidePercent` of the room.
QSplitter* split(Qt::Orientation orientation, QWidget* main, QWidget* side, int sidePercent) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(1);
  splitter->addWidget(main);
  splitter->addWidget(side);
  splitter->setCollapsible(0, false);
  // Sizes above any minimum count only as proportions.
  splitter->setSizes({100 * (100 - sidePercent), 100 * sidePercent});
  return splitter;
}

}  // namespace

Inspector::Inspector(Document& document) {
  auto* timeline = new TimelineView(document);
  timelineInput_ = new TimelineInput(*timeline);
  setFocusProxy(timeline);

  auto* tables = new Tabs(document);

  auto* rule = new QFrame;
  rule->setFixedHeight(1);
  rule->setBackgroundRole(QPalette::Mid);
  rule->setAutoFillBackground(true);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(new SummaryStrip(document));
  column->addWidget(rule);
  column->addWidget(split(Qt::Horizontal, split(Qt::Vertical, timeline, tables, 20),
                          new DetailsPane(document), 28),
                    1);
}

}  // namespace bufscope
