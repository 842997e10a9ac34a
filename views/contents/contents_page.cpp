#include "views/contents/contents_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QListView>
#include <QMenu>
#include <QPointer>
#include <QPushButton>
#include <QRegularExpression>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "model/diff/contents_report.h"
#include "model/replay/replay.h"
#include "views/contents/contents_export.h"
#include "views/contents/contents_viewer.h"
#include "views/shared/empty_state.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

QComboBox* choiceField(const QString& name) {
  auto* field = new QComboBox;
  auto* list = new QListView;
  list->setUniformItemSizes(true);
  field->setView(list);
  field->setAccessibleName(name);
  field->setToolTip(name);
  field->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  field->setStyleSheet("combobox-popup: 0");
  field->setMaxVisibleItems(20);
  return field;
}

/// What the launch has changed, or else the first.
std::size_t likeliestMemory(const SnapshotInfo& snapshot, BufferId wanted) {
  const std::vector<SnapshotMemory>& all = snapshot.memories;
  auto found = std::ranges::find(all, wanted, &SnapshotMemory::buffer);
  if (found == all.end())
    found = std::ranges::find_if(all, [](const SnapshotMemory& each) {
      return !each.after.empty() && each.after != each.before;
    });
  return found != all.end() ? found - all.begin() : 0;
}

}  // namespace

ContentsPage::ContentsPage(Document& document)
    : TabPage(document),
      choices_(new QWidget),
      launch_(choiceField("Launch")),
      buffer_(choiceField("Buffer")),
      kind_(choiceField("What is shown")),
      export_(new QPushButton("Export ▾")),
      viewer_(new ContentsViewer),
      empty_(new EmptyState) {
  setObjectName("contents");
  kind_->addItems({"Before and after", "Results of both runs", "Inputs of both runs"});
  kind_->hide();
  export_->setAccessibleName("Export this buffer or launch");
  export_->setMenu(new QMenu(export_));
  auto* row = new QHBoxLayout(choices_);
  row->setContentsMargins(12, 8, 12, 0);
  row->addWidget(launch_, 5);
  row->addWidget(buffer_, 3);
  row->addWidget(kind_, 3);
  row->addWidget(export_);
  auto* column = new QVBoxLayout;
  column->addWidget(choices_);
  column->addWidget(viewer_, 1);
  column->addWidget(empty_, 1);
  content().addLayout(column);
  setFocusProxy(launch_);
  forget();

  connect(launch_, &QComboBox::activated, this, [this](int index) {
    const SnapshotEntry& entry = launches_.entries[index];
    document_.reveal(Selection{.thread = entry.thread, .call = entry.call, .time = entry.time});
    followSelection();
  });
  for (QComboBox* field : {buffer_, kind_})
    connect(field, &QComboBox::activated, this, &ContentsPage::loadBuffer);
  connect(export_->menu(), &QMenu::aboutToShow, this, [this] { fillExports(*export_->menu()); });
  connect(&document, &Document::selectionChanged, this,
          [this] { isVisible() ? followSelection() : invalidate(); });
}

void ContentsPage::refresh() {
  query_.ask(
      [](Session& session, const std::stop_token&) {
        Launches launches{session.snapshots().all()};
        for (const SnapshotEntry& entry : launches.entries)
          launches.places.add(session, entry.stack);
        return launches;
      },
      [this](Launches launches) {
        const bool hasGrown = launches.entries.size() != launches_.entries.size();
        launches_ = std::move(launches);
        if (hasGrown) listLaunches();
        followSelection();
        // In a live session, its contents come later than the launch.
        if (snapshot_ && !(viewer_->shown().pair && viewer_->shown().pair->remark.isEmpty()))
          loadLaunch();
      });
}

void ContentsPage::forget() {
  describing_.cancel();
  loading_.cancel();
  launches_ = {};
  chosen_ = {};
  snapshot_ = nullptr;
  viewer_->setPair(nullptr);
  listLaunches();
}

void ContentsPage::compareWith(std::shared_ptr<const EarlierRun> earlier) {
  earlier_ = std::move(earlier);
  kind_->setVisible(earlier_ != nullptr);
  kind_->setCurrentIndex(number(earlier_ ? PairKind::Results : PairKind::BeforeAndAfter));
  if (earlier_ && earlier_->contents.divergence) {
    const SnapshotEntry& launch = earlier_->contents.divergence->launch;
    chosen_ = launch.call;
    wantedBuffer_ = earlier_->contents.divergence->number.buffer;
    goesToDivergence_ = true;
    document_.reveal(Selection{.thread = launch.thread, .call = launch.call, .time = launch.time});
  }
  listLaunches();
  if (chosen_ != CallId{}) loadLaunch();
}

void ContentsPage::listLaunches() {
  std::map<CallId, QString> outcomes;
  if (earlier_)
    for (const ComparedLaunch& each : earlier_->contents.launches)
      outcomes[each.launch.call] = each.differing != 0 ? "differs" : toQt(errorText(each));
  QStringList titles;
  for (const SnapshotEntry& entry : launches_.entries)
    titles << dotted(
        {toQt(entry.kernel), outcomes[entry.call],
         QString("launch %1 at %2").arg(entry.launch).arg(launches_.places.at(entry.stack))});
  launch_->clear();
  launch_->addItems(titles);
  launch_->setCurrentIndex(
      static_cast<int>(std::ranges::find(launches_.entries, chosen_, &SnapshotEntry::call) -
                       launches_.entries.begin()));
  choices_->setVisible(!titles.isEmpty());
  if (titles.isEmpty())
    showViewer("No snapshots", document_.overview()->summary.snapshots != 0
                                   ? "They appear here once the program has launched a kernel."
                                   : "Run with “Keep snapshots”, or --snapshots 2, to see each "
                                     "buffer before and after a kernel. "
                                     "The session then holds buffer contents and kernel source.");
}

void ContentsPage::followSelection() {
  const std::vector<SnapshotEntry>& entries = launches_.entries;
  auto entry = std::ranges::find(entries, document_.selection().call, &SnapshotEntry::call);
  const bool isSelected = entry != entries.end();
  if (!isSelected)
    entry = chosen_ == CallId{} ? entries.begin()
                                : std::ranges::find(entries, chosen_, &SnapshotEntry::call);
  if (entry == entries.end()) return;
  launch_->setCurrentIndex(static_cast<int>(entry - entries.begin()));
  const BufferId buffer = isSelected ? document_.selection().buffer : BufferId{};
  if (std::exchange(chosen_, entry->call) == entry->call &&
      (buffer == BufferId{} || buffer == wantedBuffer_))
    return;
  wantedBuffer_ = buffer;
  loadLaunch();
}

void ContentsPage::loadLaunch() {
  describing_.ask(
      [call = chosen_](Session& session, const std::stop_token&) {
        return std::make_shared<const SnapshotInfo>(
            session.snapshots().find(call).value_or(SnapshotInfo()));
      },
      [this](std::shared_ptr<const SnapshotInfo> snapshot) { listBuffers(std::move(snapshot)); });
}

void ContentsPage::listBuffers(std::shared_ptr<const SnapshotInfo> snapshot) {
  snapshot_ = std::move(snapshot);
  buffer_->clear();
  for (std::size_t index = 0; index < snapshot_->memories.size(); ++index) {
    const SnapshotMemory& memory = snapshot_->memories[index];
    const auto parameter = snapshot_->parameterOf(index);
    const std::string name = parameter ? snapshot_->parameterName(*parameter) : memory.name;
    buffer_->addItem(
        dotted({QString("#%1 ").arg(number(memory.buffer)) + toQt(memory.name) +
                    (name != memory.name ? " as " + toQt(name) : ""),
                memory.after.empty() || memory.after == memory.before ? "" : "changed"}));
  }
  buffer_->setCurrentIndex(static_cast<int>(likeliestMemory(*snapshot_, wantedBuffer_)));
  loadBuffer();
}

void ContentsPage::loadBuffer() {
  loading_.cancel();
  if (!snapshot_ || snapshot_->memories.empty())
    return showViewer("No buffers", "This launch has no memory argument.");
  const auto memory = static_cast<std::size_t>(buffer_->currentIndex());
  wantedBuffer_ = snapshot_->memories[memory].buffer;
  constexpr std::uint64_t kAtOnce = 32 << 20;
  if (snapshot_->kept.memories[memory].size > kAtOnce)
    showViewer("Reading…", toQt(bytesText(snapshot_->kept.memories[memory].size)));
  loading_.ask(
      [snapshot = snapshot_, memory, kind = static_cast<PairKind>(kind_->currentIndex()),
       earlier = earlier_](Session& session, const std::stop_token& stop) {
        try {
          return std::make_shared<const ViewedPair>(
              loadPair(session, *snapshot, memory, kind, earlier.get(), stop));
        } catch (const Error& error) {
          // The rest of the session is still of use.
          return std::make_shared<const ViewedPair>(
              ViewedPair{.remark = asSentence(toQt(error.what()))});
        }
      },
      [this](const std::shared_ptr<const ViewedPair>& pair) {
        if (pair->isEmpty()) return showViewer("Nothing to show", pair->remark);
        viewer_->setPair(pair);
        showViewer({}, {});
        if (!std::exchange(goesToDivergence_, false) || !earlier_ || !earlier_->contents.divergence)
          return;
        const DifferingNumber& first = earlier_->contents.divergence->number;
        const std::vector<Component>& components = pair->type.components;
        viewer_->goTo(first.index,
                      (std::ranges::find(components, first.component) - components.begin()) %
                          components.size());
      });
}

void ContentsPage::showViewer(const QString& heading, const QString& advice) {
  if (!heading.isEmpty()) viewer_->setPair(nullptr);
  empty_->setText(heading, advice);
  empty_->setVisible(!heading.isEmpty());
  viewer_->setVisible(heading.isEmpty());
}

void ContentsPage::exportBy(const QString& file, std::function<void(Session&)> write) {
  if (file.isEmpty()) return;
  setNote("Writing " + file + "…");
  // Not through a channel: nothing that the user does next must cancel it.
  document_.runner().post({}, [page = QPointer(this), file, write = std::move(write)](
                                  std::shared_ptr<Session>& session, const std::stop_token&) {
    QString outcome = "Wrote " + file + '.';
    try {
      if (!session) throw Error("the session has been closed");
      std::error_code ignored;
      if (std::filesystem::equivalent(session->file(), file.toStdString(), ignored))
        throw Error("that file is the session itself");
      write(*session);
    } catch (const std::exception& error) {
      outcome = asSentence(toQt(error.what()));
    }
    return [page, outcome] {
      if (page) page->setNote(outcome);
    };
  });
}

void ContentsPage::fillExports(QMenu& menu) {
  menu.clear();
  if (!snapshot_) return;
  const auto ask = [this](const std::string& stem, const QString& suffix, const QString& filter) {
    return QFileDialog::getSaveFileName(
        this, "Export", toQt(stem).replace(QRegularExpression("[^\\w-]+"), "_") + suffix, filter);
  };
  const Shown shown = viewer_->shown();
  for (const std::size_t side : {1, 0}) {
    if (!shown.pair || shown.pair->sides[side].values.isEmpty()) continue;
    const QString title = QString(shown.pair->titles[side]).replace('&', "&&");
    const Contents contents = shown.pair->sides[side].values;
    const std::string name = shown.pair->snapshot.memories[shown.pair->memory].name;
    wire::KeptMemory memory = shown.pair->snapshot.kept.memories[shown.pair->memory];
    memory.size = contents.size();
    menu.addAction(title + " as NumPy Array…", this, [=, this] {
      const QString file = ask(name, ".npy", "NumPy arrays (*.npy)");
      exportBy(file, [=](Session&) { saveNpy(file, contents, shown.type, memory); });
    });
    menu.addAction(title + " as PNG…", this, [=, this] {
      const QString file = ask(name, ".png", "Pictures (*.png)");
      exportBy(file, [=, shape = viewer_->shape()](Session&) {
        savePng(file, contents, shown.type, shape);
      });
    });
  }
  menu.addSeparator();
  menu.addAction("The Launch as a C Reproducer…", this, [=, this, snapshot = snapshot_] {
    const QString folder = ask(snapshot->kernel, "-reproducer", "A new folder (*)");
    exportBy(folder,
             [=](Session& session) { writeReproducer(session, *snapshot, folder.toStdString()); });
  });
}

}  // namespace bufscope
