#include "views/tables/kernels_page.h"

#include <QBoxLayout>
#include <QCheckBox>

#include "model/data/wording.h"
#include "views/shared/text.h"
#include "views/tables/table.h"

namespace bufscope {

struct KernelsPage::Kernels {
  std::vector<KernelInfo> all;
  Places places;
  std::map<std::string, std::size_t> order;  ///< Overview::kernelOrder, by name.
};

namespace {

TableCell kernelTimeCell(const KernelInfo& kernel, Time time) {
  if (kernel.timedLaunches == 0)
    return {.text = "not timed",
            .rank = -1,
            .tone = CellTone::Muted,
            .tip = "The driver gave no times"};
  TableCell cell = durationCell(time);
  if (!kernel.isPartlyTimed()) return cell;
  cell.text = "~" + cell.text;
  cell.tip = "Estimated from the " + toQt(countText(kernel.timedLaunches)) + " that were timed";
  return cell;
}

TableCell kernelCell(const KernelInfo& kernel, const Places& places, int column) {
  if (column == 0) return {toQt(kernel.name)};
  if (column == 2) return countCell(kernel.launches);
  if (column > 2) return kernelTimeCell(kernel, column == 3 ? kernel.totalTime() : kernel.median);
  if (kernel.sites.empty()) return {};
  TableCell cell = placeCell(places.at(kernel.sites.front().stack));
  if (kernel.sites.size() > 1) cell.text += QString(" and %1 more").arg(kernel.sites.size() - 1);
  return cell;
}

TableCell argumentCell(const ParameterInfo& parameter, std::size_t index, int column) {
  if (column == 0)
    return {parameter.name.empty() ? QString("argument %1").arg(index) : toQt(parameter.name)};
  if (column == 1) return {toQt(parameter.declaredType())};
  if (parameter.access == ParameterAccess::None)
    return {.text = isMemory(parameter.kind) ? "not used" : "", .tone = CellTone::Muted};
  return {
      .text = toQt(nameOf(parameter.access)),
      .tone = parameter.access == ParameterAccess::Unknown ? CellTone::Warning : CellTone::Plain};
}

Selection firstLaunchAt(const KernelInfo::Site& site) {
  return {.thread = site.thread, .call = site.call, .time = site.time};
}

}  // namespace

KernelsPage::KernelsPage(Document& document)
    : TabPage(document),
      table_(new Table("Kernels", {{"Kernel", TableColumn::Main},
                                   {"Where"},
                                   {"Launches", TableColumn::Amount},
                                   {"Total time", TableColumn::Amount},
                                   {"Median", TableColumn::Amount}})),
      arguments_(
          new Table("The kernel's arguments",
                    {{"Argument", TableColumn::Main}, {"Type"}, {"Access", TableColumn::Whole}})),
      sites_(new Table("The kernel's call sites",
                       {{"Call site", TableColumn::Main}, {"Launches", TableColumn::Amount}})),
      showsSites_(addSwitch("Call sites", "List the lines that launch the chosen kernel")) {
  content().addWidget(table_, 3);
  auto* divider = new QWidget;
  divider->setFixedWidth(8);
  divider->setBackgroundRole(QPalette::Window);
  divider->setAutoFillBackground(true);
  content().addSpacing(8);
  content().addWidget(divider);
  content().addWidget(arguments_, 2);
  content().addWidget(sites_, 2);
  sites_->hide();
  setFocusProxy(table_);
}

void KernelsPage::refresh() {
  query_.ask(
      [overview = document_.overview()](Session& session, const std::stop_token&) {
        auto kernels = std::make_shared<Kernels>(Kernels{session.kernels().all()});
        for (const auto& [label, order] : overview->kernelOrder)
          kernels->order[session.label(label)] = order;
        for (const KernelInfo& kernel : kernels->all)
          for (const KernelInfo::Site& site : kernel.sites)
            kernels->places.add(session, site.stack);
        return kernels;
      },
      [this](std::shared_ptr<Kernels> kernels) {
        kernels_ = std::move(kernels);
        showKernels();
      });
}

void KernelsPage::showKernels() {
  TableRows rows;
  for (std::size_t item = 0; item < kernels_->all.size(); ++item)
    rows.entries.push_back({number(kernels_->all[item].id), item});
  rows.cell = [kernels = kernels_](std::size_t item, int column) {
    TableCell cell = kernelCell(kernels->all[item], kernels->places, column);
    if (const auto order = kernels->order.find(kernels->all[item].name);
        column == 0 && order != kernels->order.end()) {
      cell.swatch = order->second;
      cell.isKernel = true;
    }
    return cell;
  };
  rows.choose = [this, kernels = kernels_](std::size_t item, RowChoice choice) {
    const KernelInfo& kernel = kernels->all[item];
    chosen_ = kernel.id;
    table_->mark(number(chosen_));
    showChosen();
    if (kernel.sites.empty()) return;
    const Selection launch = firstLaunchAt(kernel.sites.front());
    choice == RowChoice::Activated ? document_.reveal(launch) : document_.select(launch);
  };
  rows.keepMatching(document_.filter(), 2);
  if (std::ranges::count(rows.entries, number(chosen_), &TableRows::Entry::key) == 0)
    chosen_ = static_cast<KernelId>(rows.entries.empty() ? 0 : rows.entries.front().key);
  if (kernels_->all.empty())
    table_->setEmptyText("No kernels", "They appear here once the program has launched them.");
  else
    table_->setFilteredOutText("kernels", document_.filter());
  table_->setRows(std::move(rows));
  table_->mark(number(chosen_));
  showChosen();
}

void KernelsPage::showChosen() {
  const auto found = std::ranges::find(kernels_->all, chosen_, &KernelInfo::id);
  const bool hasChoice = found != kernels_->all.end();
  arguments_->setVisible(hasChoice && !showsSites_->isChecked());
  sites_->setVisible(hasChoice && showsSites_->isChecked());
  setNote(hasChoice && !found->unknownBecause.empty()
              ? "Its code is unknown. " + toQt(found->unknownBecause)
              : "");
  if (!hasChoice) return;
  const std::shared_ptr<const KernelInfo> kernel(kernels_, &*found);
  // Keys differ between kernels, so that no row is taken for another kernel's.
  const auto rowsOf = [&](std::size_t count) {
    TableRows rows;
    for (std::size_t item = 0; item < count; ++item)
      rows.entries.push_back({std::uint64_t{number(chosen_)} << 32 | item, item});
    return rows;
  };

  TableRows arguments = rowsOf(kernel->parameters.size());
  arguments.cell = [kernel](std::size_t item, int column) {
    return argumentCell(kernel->parameters[item], item, column);
  };
  if (kernel->unknownBecause.empty())
    arguments_->setEmptyText("No arguments", "This kernel takes none.");
  else
    arguments_->setEmptyText("Arguments unknown", "The driver does not describe them.");
  arguments_->setRows(std::move(arguments));

  TableRows sites = rowsOf(kernel->sites.size());
  sites.cell = [kernel, kernels = kernels_](std::size_t item, int column) {
    const KernelInfo::Site& site = kernel->sites[item];
    return column == 0 ? placeCell(kernels->places.at(site.stack)) : countCell(site.launches);
  };
  sites.choose = [this, kernel](std::size_t item, RowChoice) {
    document_.reveal(firstLaunchAt(kernel->sites[item]));
  };
  sites_->setRows(std::move(sites));
}

void KernelsPage::forget() {
  kernels_.reset();
  chosen_ = {};
  for (Table* table : {table_, arguments_, sites_}) table->clearRows();
}

}  // namespace bufscope
