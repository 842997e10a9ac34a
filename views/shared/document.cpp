#include "views/shared/document.h"

#include <algorithm>
#include <chrono>

namespace bufscope {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kRefreshInterval{200};

}  // namespace

Document::Document() {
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
  loading_.post([this, opener = std::move(opener)](std::shared_ptr<Session>& session,
                                                   const std::stop_token& stop) {
    session.reset();
    session = opener(stop);
    return [this, overview = std::make_shared<const Overview>(loadOverview(*session))] {
      adopt(overview);
      if (!overview->summary.finished) refreshTimer_.start(kRefreshInterval);
      emit opened();
    };
  });
}

void Document::close() {
  clear();
  loading_.post([](std::shared_ptr<Session>& session, const std::stop_token&) {
    session.reset();
    return QueryRunner::Delivery();
  });
}

void Document::clear() {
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
      [](Session& session, const std::stop_token&) {
        return session.refresh() ? std::make_shared<const Overview>(loadOverview(session))
                                 : nullptr;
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
  overview_ = std::move(overview);
  const Selection before = selection_;
  if (!userHasSelected_ && !overview_->findings.empty()) {
    selection_ = Selection::of(overview_->findings.front());
  } else if (selection_.hasFinding() && !overview_->finding(selection_.finding)) {
    selection_ = {};
  }
  emit overviewChanged();
  if (selection_ != before) emit selectionChanged();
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

void Document::setRange(TimeRange range) {
  if (std::exchange(range_, range) != range) emit rangeChanged();
}

void Document::setFilter(const QString& filter) {
  if (std::exchange(filter_, filter.trimmed()) != filter.trimmed()) emit filterChanged();
}

}  // namespace bufscope
