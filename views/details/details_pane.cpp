#include "views/details/details_pane.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>
#include <algorithm>
#include <utility>

#include "model/report/text_report.h"
#include "views/details/section_view.h"
#include "views/details/stop_button.h"
#include "views/details/suppression_bar.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/source/link_button.h"
#include "views/source/source_view.h"

namespace bufscope {
namespace {

constexpr int kPaneMargin = 16;
/// Rows reach this far into the margin.
constexpr int kRowOverhang = 6;

/// As wide as its text, where the style would pad it or give it a least width.
class TightButton : public QPushButton {
 public:
  TightButton(const char* name, QAction* action) {
    setObjectName(name);
    setStyleSheet("QPushButton { padding-left: 0; padding-right: 0; min-width: 0; }");
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    bindButton(this, action);
  }

  QSize sizeHint() const override {
    return {std::max(fontMetrics().horizontalAdvance(text()) + 22, 30),
            QPushButton::sizeHint().height()};
  }
  QSize minimumSizeHint() const override { return sizeHint().shrunkBy({6, 0, 6, 0}); }
};

bool showsSource(const Stop& stop) { return !stop.link && (stop.frame || stop.time); }

}  // namespace

DetailsPane::DetailsPane(Document& document)
    : document_(document),
      query_(document.runner()),
      copying_(document.runner()),
      source_(new SourceView(document)),
      suppressions_(new SuppressionBar(document)) {
  setAccessibleName("Details");
  setMinimumWidth(320);
  makeActions();

  auto* rule = new QFrame;
  rule->setFixedHeight(1);
  rule->setBackgroundRole(QPalette::Mid);
  rule->setAutoFillBackground(true);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makePage(), 1);
  column->addWidget(rule);
  column->addWidget(makeFooter());

  connect(&document, &Document::cleared, this, [this] {
    query_.cancel();
    copying_.cancel();
    request_ = {};
    chosen_.reset();
    trail_.clear();
    display({});
    shown_.reset();
  });
  connect(&document, &Document::selectionChanged, this, &DetailsPane::takeSelection);
  connect(&document, &Document::overviewChanged, this, &DetailsPane::takeSelection);
  display({});
  takeSelection();
}

void DetailsPane::makeActions() {
  const auto add = [this](const QString& text, const char* key, auto act) {
    auto* action = new QAction(text, this);
    action->setShortcut(QKeySequence(key));
    connect(action, &QAction::triggered, this, act);
    addAction(action);
    return action;
  };
  const auto separate = [this] {
    auto* separator = new QAction(this);
    separator->setSeparator(true);
    addAction(separator);
  };
  nextFinding_ = add("&Next Finding", "F8", [this] { stepFinding(1); });
  previousFinding_ = add("&Previous Finding", "Shift+F8", [this] { stepFinding(-1); });
  nextOccurrence_ = add("Next &Occurrence", "F7", [this] { stepOccurrence(1); });
  previousOccurrence_ = add("Pre&vious Occurrence", "Shift+F7", [this] { stepOccurrence(-1); });
  back_ = add("&Back", "Alt+Left", [this] { goBack(); });
  separate();
  copy_ = add("&Copy as Text", "Ctrl+Shift+C", [this] { copy(); });
  addAction(source_->openAction());
  addAction(source_->locateAction());
  addAction(source_->chooseEditorAction());
  separate();
  addAction(suppressions_->suppressAction());
  addAction(suppressions_->undoAction());
  addAction(suppressions_->filesMenu()->menuAction());
}

QWidget* DetailsPane::makePage() {
  backButton_ = new LinkButton({}, back_);
  backButton_->setObjectName("backButton");
  heading_ = new LineLabel(TextRole::Heading);
  heading_->setObjectName("detailsHeading");
  facts_ = paragraphLabel(TextRole::Small, QPalette::PlaceholderText);
  auto* title = new QVBoxLayout;
  title->setContentsMargins(kRowOverhang, 0, kRowOverhang, 0);
  title->setSpacing(3);
  title->addWidget(heading_);
  title->addWidget(facts_);

  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(kPaneMargin - kRowOverhang, 12, kPaneMargin - kRowOverhang, 12);
  column->setSpacing(0);
  column->addWidget(backButton_);
  column->addLayout(title);
  column->addSpacing(10);
  sectionColumn_ = new QVBoxLayout;
  sectionColumn_->setSpacing(14);
  column->addLayout(sectionColumn_);
  column->addStretch(1);

  scroller_ = new QScrollArea;
  scroller_->setAccessibleName("Details of the selection");
  scroller_->setFrameShape(QFrame::NoFrame);
  scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroller_->setWidgetResizable(true);
  scroller_->setWidget(page);
  return scroller_;
}

QWidget* DetailsPane::makeFooter() {
  previousButton_ = new TightButton("previousOccurrenceButton", previousOccurrence_);
  nextButton_ = new TightButton("nextOccurrenceButton", nextOccurrence_);
  suppressButton_ = new TightButton("suppressButton", suppressions_->suppressAction());
  copyButton_ = new TightButton("copyButton", copy_);
  copyButton_->setText("Copy");
  position_ = plainLabel(TextRole::Small, QPalette::PlaceholderText);
  position_->setObjectName("occurrencePosition");
  position_->setAlignment(Qt::AlignCenter);
  position_->setMinimumWidth(1);

  auto* footer = new QWidget;
  auto* column = new QVBoxLayout(footer);
  column->setContentsMargins(kPaneMargin, 8, kPaneMargin, 10);
  column->setSpacing(8);
  column->addWidget(source_);
  auto* row = new QHBoxLayout;
  column->addLayout(row);
  row->setSpacing(6);
  row->addWidget(previousButton_);
  row->addWidget(position_);
  row->addWidget(nextButton_);
  row->addStretch(1);
  row->addWidget(suppressButton_);
  row->addWidget(copyButton_);
  column->addWidget(suppressions_);
  return footer;
}

void DetailsPane::resizeEvent(QResizeEvent* /*event*/) {
  source_->setCodeHeight(std::clamp((height() - 200) * 3 / 10, 80, 300));
  fitButtons();
}

void DetailsPane::fitButtons() {
  const bool wide = width() >= 430;
  previousButton_->setText(wide ? "‹ Previous" : "‹");
  nextButton_->setText(wide ? "Next ›" : "›");
}

void DetailsPane::takeSelection() {
  const Selection& selection = document_.selection();
  if (selection != request_.selection) {
    if (!followingLink_) trail_.clear();
    if (selection.finding != request_.selection.finding) pendingSteps_ = 0;
    request_ = {.selection = selection, .anchor = request_.anchor};
    chosen_.reset();
  }
  enableActions();
  request();
}

void DetailsPane::request() {
  query_.ask(
      [overview = document_.overview(), asked = request_](Session& session,
                                                          const std::stop_token& stop) {
        return loadDetails(session, *overview, asked, stop);
      },
      [this](Details details) { display(std::move(details)); });
}

void DetailsPane::display(Details details) {
  const Selection& selection = request_.selection;
  const bool sameFinding = shown_ && selection.hasFinding() && shown_->finding == selection.finding;
  if (shown_ != selection && !sameFinding) scroller_->verticalScrollBar()->setValue(0);
  details_ = std::move(details);
  shown_ = selection;
  request_.anchor = details_.occurrences.anchor;

  backButton_->setVisible(!trail_.empty());
  if (!trail_.empty()) backButton_->setText("‹ " + trail_.back().second);
  heading_->setLine(details_.heading, details_.severity);
  facts_->setText(details_.facts);
  facts_->setVisible(!details_.facts.isEmpty());
  showSections();
  showChosen();

  const Occurrences& occurrences = details_.occurrences;
  position_->setText(occurrences.text());
  for (QWidget* widget : std::initializer_list<QWidget*>{previousButton_, position_, nextButton_})
    widget->setVisible(occurrences.total > 1);
  suppressButton_->setVisible(selection.hasFinding());
  suppressButton_->setText(document_.overview()->isSuppressed(selection.finding) ? "Unsuppress…"
                                                                                 : "Suppress…");
  enableActions();
  if (pendingSteps_ != 0) {
    const int by = pendingSteps_ > 0 ? 1 : -1;
    pendingSteps_ = (by > 0 ? occurrences.next : occurrences.previous) ? pendingSteps_ - by : 0;
    stepOccurrence(by);
  }
}

void DetailsPane::showSections() {
  for (; sections_.size() > details_.sections.size(); sections_.pop_back()) delete sections_.back();
  while (sections_.size() < details_.sections.size()) {
    const std::size_t index = sections_.size();
    sections_.push_back(new SectionView([this, index](std::size_t row) { choose(index, row); },
                                        [this, index](std::size_t first) {
                                          request_.firstRows[details_.sections[index].caption] =
                                              first;
                                          request();
                                        }));
    sectionColumn_->addWidget(sections_.back());
    sections_.back()->show();
  }
  // Or new rows would come last in the whole window.
  QWidget* previous = backButton_;
  setTabOrder(scroller_, previous);
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    sections_[i]->setSection(details_.sections[i]);
    for (QWidget* control : sections_[i]->controls())
      setTabOrder(std::exchange(previous, control), control);
  }
}

void DetailsPane::showChosen() {
  StopButton* chosen = nullptr;
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    const Section& section = details_.sections[i];
    std::size_t index = section.first;
    for (StopButton* row : sections_[i]->rows()) {
      const bool isChoice = chosen_ && chosen_->caption == section.caption && chosen_->row == index;
      if (isChoice || (!chosen && row->stop().primary)) chosen = row;
      ++index;
    }
  }
  for (const SectionView* section : sections_)
    for (StopButton* row : section->rows()) row->setChecked(row == chosen);
  const Stop none;
  const Stop& stop = chosen ? chosen->stop() : none;
  source_->setSource(stop.frame, stop.excerpt, stop.primary ? details_.severity : std::nullopt);
  source_->setVisible(chosen != nullptr);
}

void DetailsPane::enableActions() {
  const bool hasFindings = !document_.overview()->findings.empty();
  nextFinding_->setEnabled(hasFindings);
  previousFinding_->setEnabled(hasFindings);
  back_->setEnabled(!trail_.empty());
  copy_->setEnabled(!details_.heading.isEmpty());
  if (shown_ != request_.selection) return;
  nextOccurrence_->setEnabled(details_.occurrences.next.has_value());
  previousOccurrence_->setEnabled(details_.occurrences.previous.has_value());
}

void DetailsPane::choose(std::size_t section, std::size_t row) {
  const Section& within = details_.sections[section];
  const Stop stop = within.stops[row];
  if (stop.link) {
    trail_.emplace_back(request_.selection, details_.heading);
    followingLink_ = true;
    document_.reveal(*stop.link);
    followingLink_ = false;
  } else if (!stop.manualPage.isEmpty()) {
    emit document_.manualRequested(stop.manualPage);
  } else if (stop.folded) {
    request_.allFrames = true;
    if (chosen_ && chosen_->caption == within.caption) chosen_.reset();
    request();
  } else if (showsSource(stop)) {
    chosen_ = {within.caption, within.first + row};
    showChosen();
    if (stop.time) emit document_.stepFocused({.call = stop.call, .time = *stop.time});
  }
}

void DetailsPane::stepFinding(int by) {
  const std::shared_ptr<const Overview> overview = document_.overview();
  const std::vector<Finding>& all = overview->findings;
  const auto count = std::ssize(all);
  const auto selected = std::find_if(all.begin(), all.end(), [this](const Finding& each) {
    return each.id == document_.selection().finding;
  });
  auto index = selected != all.end() ? selected - all.begin() : by > 0 ? count - 1 : 0;
  for (auto left = count; left > 0; --left) {
    index = (index + by + count) % count;
    if (overview->matches(all[index], document_.filter())) return document_.reveal(all[index]);
  }
}

void DetailsPane::stepOccurrence(int by) {
  if (shown_ != request_.selection) {
    pendingSteps_ += by;
    return;
  }
  const Occurrences& occurrences = details_.occurrences;
  if (const std::optional<Selection> target = by > 0 ? occurrences.next : occurrences.previous)
    document_.reveal(*target);
}

void DetailsPane::goBack() {
  const Selection earlier = trail_.back().first;
  trail_.pop_back();
  followingLink_ = true;
  document_.reveal(earlier);
  followingLink_ = false;
  takeSelection();
}

void DetailsPane::copy() {
  copying_.ask(
      [overview = document_.overview(), asked = request_](Session& session,
                                                          const std::stop_token& stop) {
        const Finding* finding = overview->finding(asked.selection.finding);
        if (!finding) return detailsText(loadDetails(session, *overview, asked, stop));
        return toQt(findingsText(Report(session), {*finding}, false)).chopped(1);
      },
      [this](const QString& text) {
        QGuiApplication::clipboard()->setText(text);
        copyButton_->setText("Copied");
        QTimer::singleShot(1500, this, [this] { copyButton_->setText("Copy"); });
      });
}

}  // namespace bufscope
