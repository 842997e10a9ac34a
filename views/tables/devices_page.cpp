#include "views/tables/devices_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSignalBlocker>
#include <algorithm>

#include "capture/probe/advice.h"
#include "capture/probe/rows.h"
#include "model/data/wording.h"
#include "views/shared/text.h"
#include "views/tables/notes_pane.h"
#include "views/tables/table.h"

namespace bufscope {
namespace {

QString observedText(wire::Observed observed, const char* yes, const char* no) {
  if (observed == wire::Observed::Unknown) return "unknown";
  return observed == wire::Observed::Yes ? yes : no;
}

TableCell probeCostCell(std::optional<std::uint64_t> cost) {
  return cost ? durationCell(static_cast<Time>(*cost)) : TableCell();
}

TableCell probeCell(const probe::Row& row, int column) {
  const wire::AliasExperiment& tried = row.first;
  if (column == 0) return {toQt(probe::objectName(tried) + " · " + probe::allocationName(tried))};
  if (column == 1) return {row.which.empty() ? "all" : toQt(row.which)};
  if (column == 3) return probeCostCell(row.mapCost);
  if (column == 4) return probeCostCell(row.unmapCost);
  if (column == 5) return {observedText(tried.pointerStays, "stays", "moves")};
  return {
      .text = tried.sharing == wire::Sharing::Aliased ? "zero-copy"
                                                      : toQt(probe::nameOf(tried.sharing)),
      .tone = tried.sharing == wire::Sharing::Aliased  ? CellTone::Good
              : tried.sharing == wire::Sharing::Copied ? CellTone::Warning
                                                       : CellTone::Muted,
      .tip = tried.driverSays.empty() ? QString() : "The driver says: " + toQt(tried.driverSays)};
}

QString probeEndingText(wire::ProbeEnding ending) {
  switch (ending) {
    case wire::ProbeEnding::Finished:
      return {};
    case wire::ProbeEnding::Unusable:
      return "The device could not be opened, or would not run the probe's kernel.";
    case wire::ProbeEnding::Crashed:
      return "The driver crashed during the probe. What that cut short is unknown.";
    case wire::ProbeEnding::TimedOut:
      return "The driver hung or was too slow, and what was not reached is unknown. "
             "BUFSCOPE_PROBE_SECONDS gives it more time.";
    default:
      return "The probe was skipped. Record again and let it finish.";
  }
}

void addProbeNotes(std::vector<PaneNote>& notes, const wire::ProbeResult& result) {
  if (const QString ending = probeEndingText(result.ending); !ending.isEmpty())
    notes.push_back({ending, PaneNote::Warning});
  const std::vector<std::string> advice = probe::adviceFor(result);
  if (advice.empty()) notes.push_back({"The results support no advice."});
  for (const std::string& piece : advice) notes.push_back({toQt(piece)});
  const wire::Behaviour& behaviour = result.behaviour;
  notes.push_back({"Driver behaviour", PaneNote::Title});
  notes.push_back({QString("With CL_FALSE, a read: %1; a write: %2; a map: %3.")
                       .arg(observedText(behaviour.readsBlock, "blocks", "returns"),
                            observedText(behaviour.writesBlock, "blocks", "returns"),
                            observedText(behaviour.mapsBlock, "blocks", "returns"))});
  notes.push_back({"The event of a finished command holds its buffer: " +
                   observedText(behaviour.eventsHoldBuffers, "yes", "no") + "."});
  notes.push_back({QString("Profiling gives times: %1; it waits after each command: %2.")
                       .arg(observedText(behaviour.givesTimes, "yes", "no"),
                            observedText(behaviour.profilingSerialises, "yes", "no"))});
  if (result.hasStaleCaches())
    notes.push_back({"Without a map, the host may read old bytes from its caches."});
  if (result.memcpyNanosecondsPerMiB)
    notes.push_back({"To compare with maps: memcpy takes " +
                     toQt(durationText(static_cast<Time>(*result.memcpyNanosecondsPerMiB))) +
                     " for each MiB."});
}

}  // namespace

DevicesPage::DevicesPage(Document& document)
    : TabPage(document),
      notes_(new NotesPane("Advice for the device")),
      table_(new Table("What the probe measured", {{"Memory", TableColumn::Whole},
                                                   {"Applies to", TableColumn::Main},
                                                   {"Result", TableColumn::Whole},
                                                   {"Map/MiB", TableColumn::Amount},
                                                   {"Unmap/MiB", TableColumn::Amount},
                                                   {"Pointer", TableColumn::Whole}})),
      choice_(new QComboBox) {
  content().addWidget(table_, 8);
  content().addWidget(notes_, 4);
  setFocusProxy(table_);
  choice_->setAccessibleName("Device");
  choice_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  choice_->setMaximumWidth(260);
  setControl(choice_);
  connect(choice_, &QComboBox::currentIndexChanged, this, &DevicesPage::invalidate);
  connect(&document, &Document::selectionChanged, this, &DevicesPage::followSelection);
  listDevices();
  followSelection();
}

void DevicesPage::listDevices() {
  const QSignalBlocker quiet(choice_);
  const std::vector<DeviceInfo>& devices = document_.overview()->devices;
  for (std::size_t i = choice_->count(); i < devices.size(); ++i)
    choice_->addItem(QString("%1: %2").arg(QString::number(i + 1), toQt(devices[i].name)),
                     number(devices[i].id));
  choice_->setEnabled(devices.size() > 1);
}

void DevicesPage::followSelection() {
  const std::vector<QueueInfo>& queues = document_.overview()->queues;
  const auto queue = std::ranges::find(queues, document_.selection().queue, &QueueInfo::id);
  if (queue == queues.end()) return;
  listDevices();
  if (const int index = choice_->findData(number(queue->device)); index >= 0)
    choice_->setCurrentIndex(index);
}

void DevicesPage::refresh() {
  listDevices();
  const DeviceInfo* device =
      document_.overview()->device(DeviceId{choice_->currentData().toUInt()});
  notes_->setVisible(device != nullptr);
  if (!device)
    return table_->setEmptyText("No device", "A device appears here once the program uses it.");
  query_.ask(
      [id = device->id](Session& session, const std::stop_token&) { return session.probeOf(id); },
      [this, info = *device](const std::optional<wire::ProbeResult>& probed) {
        showDevice(info, probed);
      });
}

void DevicesPage::showDevice(const DeviceInfo& device,
                             const std::optional<wire::ProbeResult>& probed) {
  std::vector<PaneNote> notes{{toQt(device.name), PaneNote::Title}};
  if (probed) addProbeNotes(notes, *probed);
  notes.push_back({dotted({toQt(device.platform), "driver " + toQt(device.driverVersion),
                           device.reportsUnifiedMemory ? "reports unified memory"
                                                       : "does not report unified memory"}),
                   PaneNote::Aside});
  if (device.estimatedCommands > 0)
    notes.push_back(
        {"The driver gave no times for " + toQt(counted(device.estimatedCommands, "command")) + ".",
         PaneNote::Aside});
  notes_->setNotes(std::move(notes));

  const auto all = std::make_shared<const std::vector<probe::Row>>(
      probed ? probe::rowsOf(*probed) : std::vector<probe::Row>());
  TableRows rows;
  rows.addNumbered(all->size());
  rows.cell = [all](std::size_t item, int column) { return probeCell((*all)[item], column); };
  rows.keepMatching(document_.filter(), 3);
  if (!all->empty())
    table_->setFilteredOutText("kinds of memory", document_.filter());
  else if (probed)
    table_->setEmptyText("Nothing could be measured",
                         "Run “bufscope probe --refresh” where the program runs to try again.");
  else if (document_.overview()->summary.finished)
    table_->setEmptyText("This device was not probed",
                         "Record again without --no-probe and let the program end, or run "
                         "“bufscope probe” where the program runs.");
  else
    table_->setEmptyText("Not probed yet",
                         "The result comes when the program ends, if not before.");
  table_->setRows(std::move(rows));
}

void DevicesPage::forget() {
  const QSignalBlocker quiet(choice_);
  choice_->clear();
  notes_->setNotes({});
  table_->clearRows();
}

}  // namespace bufscope
