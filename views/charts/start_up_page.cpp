#include "views/charts/start_up_page.h"

#include <QBoxLayout>
#include <algorithm>
#include <map>

#include "model/data/wording.h"
#include "views/charts/bar_chart.h"
#include "views/shared/text.h"
#include "views/tables/call_list.h"
#include "views/tables/table.h"

namespace bufscope {
namespace {

/// "blur", from "the build of 'blur' and 2 more".
QString kernelOfCost(const StartUpCost& cost) {
  const QString kernel = toQt(cost.name).section('\'', 1, -2);
  return !kernel.isEmpty() ? kernel : cost.isBuild ? "a build" : "all kernels";
}

QString titleOfCost(const StartUpCost& cost) {
  const QString name = toQt(cost.name);
  return name.left(1).toUpper() + name.mid(1);
}

}  // namespace

struct StartUpPage::Cost {
  StartUpCost spent;
  QString place;
  Selection call;  ///< Empty if it was not found.
};

StartUpPage::StartUpPage(Document& document)
    : TabPage(document),
      chart_(new BarChart("Start-up cost", BarChart::Order::ByRank)),
      table_(new Table("Builds and kernels",
                       {{"What", TableColumn::Main}, {"Time", TableColumn::Amount}, {"Where"}})) {
  content().addWidget(chart_, 4);
  content().addWidget(table_, 3);
  setFocusProxy(table_);
  chart_->onChosen = [this](std::size_t bar) { document_.reveal((*costs_)[matching_[bar]].call); };
  connect(&document, &Document::selectionChanged, this, &StartUpPage::followSelection);
  followSelection();
}

StartUpPage::Costs StartUpPage::readCosts(Session& session, const Overview& overview,
                                          const Costs& known, const std::stop_token& stop) {
  std::vector<StartUpCost> all = session.times().startUp();
  if (known && known->size() == all.size() &&
      std::ranges::all_of(*known, [](const Cost& cost) { return cost.call.span.has_value(); }))
    return known;
  Places places;
  std::vector<Cost> costs;
  // A stack and a duration to the nanosecond tell which call it was.
  std::multimap<std::pair<StackId, Time>, std::size_t> sought;
  for (StartUpCost& cost : all) {
    places.add(session, cost.stack);
    sought.emplace(std::pair(cost.stack, cost.duration), costs.size());
    const QString place = places.at(cost.stack);
    costs.push_back({std::move(cost), place});
  }
  searchCalls(session, overview, 0, stop, [&](const Span& span, ThreadId thread) {
    if (const auto found = sought.extract({span.stack, span.end - span.start}))
      costs[found.mapped()].call = selectionOfCall(span, thread);
    return !sought.empty();
  });
  return std::make_shared<const std::vector<Cost>>(std::move(costs));
}

void StartUpPage::refresh() {
  query_.ask(
      [overview = document_.overview(), known = costs_](Session& session,
                                                        const std::stop_token& stop) {
        return readCosts(session, *overview, known, stop);
      },
      [this](Costs costs) {
        costs_ = std::move(costs);
        showCosts();
      });
}

void StartUpPage::showCosts() {
  TableRows rows;
  for (std::size_t item = 0; item < costs_->size(); ++item)
    rows.entries.push_back({number((*costs_)[item].call.call), item});
  rows.cell = [costs = costs_, overview = document_.overview()](std::size_t item, int column) {
    const Cost& cost = (*costs)[item];
    if (column == 0)
      return TableCell{
          dotted({titleOfCost(cost.spent), overview->processText(cost.spent.process)})};
    return column == 1 ? durationCell(cost.spent.duration) : placeCell(cost.place);
  };
  rows.choose = [this, costs = costs_](std::size_t item, RowChoice) {
    document_.reveal((*costs)[item].call);
  };
  rows.keepMatching(document_.filter(), 3);
  matching_.clear();
  for (const TableRows::Entry& entry : rows.entries) matching_.push_back(entry.item);

  if (!costs_->empty())
    table_->setFilteredOutText("builds or kernels", document_.filter());
  else if (document_.overview()->summary.finished)
    table_->setEmptyText("No start-up cost", "The program built nothing and created no kernel.");
  else
    table_->setEmptyText("Start-up is not over",
                         "Its costs appear once the program has continued without a new kernel.");
  table_->setRows(std::move(rows));
  showBars();
}

void StartUpPage::showBars() {
  constexpr int kBarRoom = 76;
  const auto most = static_cast<std::size_t>(std::max((width() * 4 / 7 - 160) / kBarRoom, 1));
  std::vector<ChartBar> bars;
  Time building = 0;
  Time creating = 0;
  for (const std::size_t item : matching_) {
    const Cost& cost = (*costs_)[item];
    const Time spent = cost.spent.duration;
    (cost.spent.isBuild ? building : creating) += spent;
    if (bars.size() == most) continue;
    bars.push_back({{cost.spent.isBuild ? spent : 0, cost.spent.isBuild ? 0 : spent},
                    {cost.call.time, cost.call.time + spent},
                    kernelOfCost(cost.spent),
                    dotted({titleOfCost(cost.spent), toQt(durationText(spent)), cost.place})});
  }
  QString caption = toQt(durationText(building) + " in builds, " + durationText(creating) +
                         " in creating kernels.");
  if (matching_.size() > most) caption += QString(" The %1 costliest:").arg(most);
  chart_->setVisible(!bars.empty());
  chart_->setBars({{"build", &Theme::call}, {"kernel", &Theme::kernelRead, Qt::BDiagPattern}},
                  std::move(bars), caption);
}

void StartUpPage::resizeEvent(QResizeEvent* /*event*/) {
  if (costs_) showBars();
}

void StartUpPage::followSelection() {
  const Selection& selection = document_.selection();
  table_->mark(selection.call == CallId{} ? std::nullopt : std::optional(number(selection.call)));
  chart_->pointAt(selection.span ? std::optional(selection.time) : std::nullopt);
}

void StartUpPage::forget() {
  costs_.reset();
  matching_.clear();
  chart_->setBars({}, {}, {});
  table_->clearRows();
}

}  // namespace bufscope
