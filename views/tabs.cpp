#include "views/tabs.h"

#include <QAction>
#include <QBoxLayout>
#include <QTabBar>
#include <type_traits>

#include "model/data/wording.h"
#include "views/charts/frames_page.h"
#include "views/charts/memory_page.h"
#include "views/charts/start_up_page.h"
#include "views/compare/comparison_page.h"
#include "views/contents/contents_page.h"
#include "views/findings/findings_view.h"
#include "views/shared/text.h"
#include "views/tables/buffers_page.h"
#include "views/tables/calls_page.h"
#include "views/tables/devices_page.h"
#include "views/tables/kernels_page.h"
#include "views/tables/output_page.h"

namespace bufscope {
namespace {

constexpr int kFindingsTab = 0;
constexpr int kBuffersTab = 1;
constexpr int kOutputTab = 8;
constexpr int kContentsTab = 9;
constexpr int kComparisonTab = 10;
/// A heading and four rows.
constexpr int kLowestPage = 124;

QString titleWithCount(const QString& title, std::size_t count) {
  return count == 0 ? title : title + " " + toQt(countText(count));
}

}  // namespace

Tabs::Tabs(Document& document) : document_(document), corner_(new QWidget) {
  setDocumentMode(true);
  setAccessibleName("Tables and charts");
  tabBar()->setAccessibleName("Tables and charts");
  (new QHBoxLayout(corner_))->setContentsMargins(6, 0, 10, 6);
  setCornerWidget(corner_);
  connect(this, &QTabWidget::currentChanged, this, &Tabs::bringUp);

  const auto add = [this]<typename Page>(const QString& title, std::type_identity<Page>) {
    addTabAction(title);
    addPage(title, [this] { return new Page(document_); });
  };
  add("Findings", std::type_identity<FindingsView>());
  add("Buffers", std::type_identity<BuffersPage>());
  add("Kernels", std::type_identity<KernelsPage>());
  add("Calls", std::type_identity<CallsPage>());
  add("Memory", std::type_identity<MemoryPage>());
  add("Frame time", std::type_identity<FramesPage>());
  add("Start-up", std::type_identity<StartUpPage>());
  add("Devices", std::type_identity<DevicesPage>());
  add("Output", std::type_identity<OutputPage>());
  add("Contents", std::type_identity<ContentsPage>());
  addTabAction("Comparison");
  actions_[kComparisonTab]->setEnabled(false);

  connect(&document, &Document::overviewChanged, this, &Tabs::showCounts);
  connect(&document, &Document::cleared, this, &Tabs::closeComparison);
  showCounts();
}

void Tabs::addPage(const QString& title, std::function<TabPage*()> make) {
  entries_.push_back({std::move(make)});
  auto* holder = new QWidget;
  holder->setMinimumHeight(kLowestPage);
  (new QVBoxLayout(holder))->setContentsMargins({});
  addTab(holder, title);
}

void Tabs::addTabAction(const QString& title) {
  const int index = static_cast<int>(actions_.size());
  auto* action = new QAction(title, this);
  action->setShortcut(QKeySequence("Alt+" + QString("123456789C0").mid(index, 1)));
  connect(action, &QAction::triggered, this, [this, index] { focusPage(index); });
  addAction(action);
  actions_ << action;
}

void Tabs::bringUp(int index) {
  if (index < 0) return;
  if (Entry& entry = entries_[index]; !entry.page) {
    entry.page = entry.make();
    widget(index)->layout()->addWidget(entry.page);
    widget(index)->setFocusProxy(entry.page);
    if (QWidget* control = entry.page->control()) {
      corner_->layout()->addWidget(control);
      setTabOrder(tabBar(), control);
    }
    entry.page->show();
  }
  for (const Entry& entry : entries_) {
    if (QWidget* control = entry.page ? entry.page->control() : nullptr)
      control->setVisible(&entry == &entries_[index]);
  }
  corner_->updateGeometry();
}

void Tabs::focusPage(int index) {
  setCurrentIndex(index);
  widget(index)->setFocus(Qt::ShortcutFocusReason);
}

ContentsPage* Tabs::contentsPage() const {
  return static_cast<ContentsPage*>(entries_[kContentsTab].page);
}

bool Tabs::wantsRoom() const {
  return currentIndex() == kContentsTab && document_.overview()->summary.snapshots != 0;
}

void Tabs::showOutput() { setCurrentIndex(kOutputTab); }

void Tabs::compareWith(const QString& name, Document::Opener before) {
  closeComparison();
  addPage("Comparison", [this, name, before = std::move(before)] {
    return new ComparisonPage(
        document_, name, before, [this] { closeComparison(); },
        [this](std::shared_ptr<const EarlierRun> earlier) {
          focusPage(kContentsTab);
          contentsPage()->compareWith(std::move(earlier));
        });
  });
  setTabToolTip(kComparisonTab, plainTooltip("With " + name));
  actions_[kComparisonTab]->setEnabled(true);
  setCurrentIndex(kComparisonTab);
}

void Tabs::closeComparison() {
  if (count() <= kComparisonTab) return;
  if (currentIndex() == kComparisonTab) setCurrentIndex(kFindingsTab);
  if (ContentsPage* contents = contentsPage()) contents->compareWith(nullptr);
  const TabPage* page = entries_.back().page;
  entries_.pop_back();
  actions_[kComparisonTab]->setEnabled(false);
  delete page->control();
  delete widget(kComparisonTab);
}

void Tabs::showCounts() {
  const Overview& overview = *document_.overview();
  setTabText(kFindingsTab, titleWithCount("Findings", overview.findings.size()));
  setTabText(kBuffersTab, titleWithCount("Buffers", overview.buffers.size()));
}

}  // namespace bufscope
