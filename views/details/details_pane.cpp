#include "views/details/details_pane.h"

#include <QAction>
#include <QBoxLayout>
#include <QButtonGroup>
#include <QScrollArea>
#include <algorithm>

#include "views/details/stop_button.h"
#include "views/shared/empty_state.h"
#include "views/shared/labels.h"
#include "views/source/source_view.h"

namespace bufscope {
namespace {

enum Page : int { kEmptyPage, kDetailsPage };

}  // namespace

DetailsPane::DetailsPane(Document& document)
    : document_(document),
      query_(document.runner()),
      heading_(new LineLabel(TextRole::Heading)),
      facts_(paragraphLabel(TextRole::Small, QPalette::PlaceholderText)),
      message_(paragraphLabel(TextRole::Body)),
      fix_(paragraphLabel(TextRole::Body)),
      drivers_(paragraphLabel(TextRole::Body)),
      source_(new SourceView),
      stops_(new QButtonGroup(this)) {
  setAccessibleName("Details");
  setMinimumWidth(300);
  auto* empty = new EmptyState;
  empty->setText("Nothing selected",
                 "Click a finding, a call or a buffer to see its stack and its source.");
  addWidget(empty);

  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(16, 14, 16, 14);
  column->setSpacing(14);
  auto* title = new QVBoxLayout;
  title->setSpacing(3);
  title->addWidget(heading_);
  title->addWidget(facts_);
  column->addLayout(title);
  column->addWidget(message_);
  fixSection_ = addSection(*column, "Fix");
  fixSection_.content->addWidget(fix_);
  story_ = addSection(*column, "The story");
  column->addWidget(source_);
  driversSection_ = addSection(*column, "Drivers that it affects");
  driversSection_.content->addWidget(drivers_);
  stack_ = addSection(*column, "Stack");
  column->addStretch(1);

  auto* scroller = new QScrollArea;
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroller->setWidgetResizable(true);
  scroller->setWidget(page);
  addWidget(scroller);

  for (const int by : {1, -1}) {
    auto* action = new QAction(by > 0 ? "&Next Finding" : "&Previous Finding", this);
    action->setShortcut(QKeySequence(by > 0 ? "F8" : "Shift+F8"));
    connect(action, &QAction::triggered, this, [this, by] { stepFinding(by); });
    addAction(action);
  }

  connect(&document, &Document::selectionChanged, this, &DetailsPane::request);
  connect(&document, &Document::overviewChanged, this, &DetailsPane::request);
  request();
}

DetailsPane::Section DetailsPane::addSection(QVBoxLayout& column, const QString& caption) {
  const Section section{new QWidget, new QVBoxLayout};
  QLabel* label = plainLabel(TextRole::SmallStrong, QPalette::PlaceholderText);
  label->setText(caption);
  auto* layout = new QVBoxLayout(section.frame);
  layout->setContentsMargins({});
  layout->setSpacing(4);
  layout->addWidget(label);
  layout->addLayout(section.content);
  section.content->setSpacing(0);
  column.addWidget(section.frame);
  return section;
}

void DetailsPane::stepFinding(int by) {
  const std::vector<Finding>& all = document_.overview()->findings;
  if (all.empty()) return;
  const auto at = std::find_if(all.begin(), all.end(), [this](const Finding& each) {
    return each.id == document_.selection().finding;
  });
  const auto count = std::ssize(all);
  document_.reveal(at == all.end() ? all.front() : all[(at - all.begin() + by + count) % count]);
}

void DetailsPane::request() {
  if (document_.selection().empty()) {
    query_.cancel();
    shown_ = {};
    setCurrentIndex(kEmptyPage);
    return;
  }
  query_.ask([overview = document_.overview(), selection = document_.selection()](
                 Session& session,
                 const std::stop_token&) { return loadDetails(session, *overview, selection); },
             [this](Details details) { display(std::move(details)); });
}

void DetailsPane::display(Details details) {
  // A live refresh must leave the user on the step that they chose.
  const bool sameStops = shown_ == document_.selection() && details.story == details_.story &&
                         details.stack == details_.stack;
  details_ = std::move(details);
  shown_ = document_.selection();

  heading_->setLine(details_.heading, details_.severity);
  facts_->setText(details_.facts);
  facts_->setVisible(!details_.facts.isEmpty());
  message_->setText(details_.message);
  fix_->setText(details_.fix);
  fixSection_.frame->setVisible(!details_.fix.isEmpty());
  drivers_->setText(details_.drivers);
  driversSection_.frame->setVisible(!details_.drivers.isEmpty());
  setCurrentIndex(kDetailsPage);
  if (sameStops) return;

  qDeleteAll(stops_->buttons());
  showSourceOf({});
  listStops(story_, details_.story);
  listStops(stack_, details_.stack);
}

void DetailsPane::listStops(const Section& section, const std::vector<Stop>& stops) {
  section.frame->setVisible(!stops.empty());
  for (const Stop& stop : stops) {
    auto* button = new StopButton(stop, details_.severity);
    section.content->addWidget(button);
    stops_->addButton(button);
    if (stop.primary && !stops_->checkedButton()) {
      button->setChecked(true);
      showSourceOf(stop);
    }
    connect(button, &StopButton::clicked, this, [this, button] {
      const Stop& chosen = button->stop();
      showSourceOf(chosen);
      if (chosen.time) emit document_.stepFocused({.call = chosen.call, .time = *chosen.time});
    });
  }
}

void DetailsPane::showSourceOf(const Stop& stop) {
  source_->setSource(stop.frame, stop.excerpt, stop.primary ? details_.severity : std::nullopt);
}

}  // namespace bufscope
