#include "views/shared/document.h"

#include <algorithm>
#include <chrono>

#include "views/shared/suppression_source.h"

namespace bufscope {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kRefreshInterval{200};

std::shared_ptr<const Overview> overviewOf(Session& session, SuppressionSource& source) {
  return std::make_shared<const Overview>(loadOverview(session, source.of(session.summary())));
}

}  // namespace

Document::Document() : suppressions_(std::make_shared<SuppressionSource>()) {
  refreshTimer_.setSingleShot(true);
  connect(&refreshTimer_, &QTimer::timeout, this, &Document::refresh);
  connect(&runner_, &QueryRunner::failed, this, &Document::failed);
}

void Document::open(Opener opener) {
  clear();
  reopen(std::move(opener));
}

void Document::reopen(Opener opener) {
  refreshTimer_.stop();
  loading_.post([this, opener = std::move(opener), source = suppressions_](
                    std::shared_ptr<Session>& session, const std::stop_token& stop) {
    session.reset();
    session = opener(stop);
    source->forgetContents();
    return [this, overview = overviewOf(*session, *source)] {
      adopt(overview);
      if (!overview->summary.finished) refreshTimer_.start(kRefreshInterval);
      emit opened();
    };
  });
}

void Document::close() { clear(); }

void Document::clear() {
  loading_.cancel();
  // At once, or what the views ask from here on would still meet the old session and its faults.
  runner_.post({}, [](std::shared_ptr<Session>& session, const std::stop_token&) {
    session.reset();
    return QueryRunner::Delivery();
  });
  suppressing_.cancel();
  refreshTimer_.stop();
  overview_ = std::make_shared<const Overview>();
  selection_ = {};
  userHasSelected_ = false;
  range_ = {};
  setFilter({});
  emit cleared();
  emit overviewChanged();
  emit selectionChanged();
}

void Document::refresh() {
  loading_.ask(
      [source = suppressions_](Session& session, const std::stop_token&) {
        return session.refresh() ? overviewOf(session, *source) : nullptr;
      },
      [this, asked = Clock::now()](std::shared_ptr<const Overview> overview) {
        if (overview) adopt(std::move(overview));
        if (overview_->summary.finished) return;
        // A large session is refreshed less often, which leaves the worker free for the views.
        const auto cost = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - asked);
        refreshTimer_.start(std::max(kRefreshInterval, 3 * cost));
      });
}

void Document::adopt(std::shared_ptr<const Overview> overview) {
  const bool justSuppressed =
      overview->isSuppressed(selection_.finding) && !overview_->isSuppressed(selection_.finding);
  overview_ = std::move(overview);
  const Selection before = selection_;
  if ((justSuppressed || !userHasSelected_) && !overview_->findings.empty()) {
    selection_ = Selection::of(overview_->findings.front());
  } else if (justSuppressed ||
             (selection_.hasFinding() && !overview_->finding(selection_.finding))) {
    selection_ = {};
  }
  emit overviewChanged();
  if (selection_ != before) emit selectionChanged();
  if (justSuppressed && selection_.hasFinding()) emit revealRequested();
}

void Document::select(const Selection& selection) {
  userHasSelected_ = true;
  if (selection == selection_) return;
  selection_ = selection;
  emit selectionChanged();
}

void Document::reveal(const Selection& selection) {
  select(selection);
  emit revealRequested();
}

void Document::changeSuppressions(SuppressionChange change) {
  // Not through a channel: a later change must not outdate this one.
  runner_.post({}, [source = suppressions_, change = std::move(change), run = overview_->summary](
                       std::shared_ptr<Session>&, const std::stop_token&) {
    change(*source, run);
    return QueryRunner::Delivery();
  });
  suppressing_.ask(
      [source = suppressions_](Session& session, const std::stop_token&) {
        return overviewOf(session, *source);
      },
      [this](std::shared_ptr<const Overview> overview) { adopt(std::move(overview)); });
}

void Document::giveSuppressionFiles(const QStringList& files) {
  changeSuppressions([files](SuppressionSource& source, const Summary&) { source.give(files); });
}

void Document::useSuppressionFile(const QString& file) {
  changeSuppressions(
      [file](SuppressionSource& source, const Summary& run) { source.use(run, file); });
}

void Document::dropSuppressionFile(const QString& file) {
  changeSuppressions(
      [file](SuppressionSource& source, const Summary& run) { source.drop(run, file); });
}

void Document::rereadSuppressionFiles() {
  changeSuppressions([](SuppressionSource& source, const Summary&) { source.forgetContents(); });
}

void Document::setRange(TimeRange range) {
  if (std::exchange(range_, range) != range) emit rangeChanged();
}

void Document::setFilter(const QString& filter) {
  if (std::exchange(filter_, filter.trimmed()) != filter.trimmed()) emit filterChanged();
}

}  // namespace bufscope
