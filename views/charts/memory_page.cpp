#include "views/charts/memory_page.h"

#include <QBoxLayout>

#include "views/charts/level_chart.h"

namespace bufscope {

MemoryPage::MemoryPage(Document& document)
    : TabPage(document),
      bytes_(new LevelChart(document, TrackKind::LiveBytes)),
      events_(new LevelChart(document, TrackKind::LiveEvents)) {
  content().addWidget(bytes_, 1);
  content().addWidget(events_, 1);
  setFocusProxy(bytes_);
}

void MemoryPage::refresh() {
  constexpr Time kLevelsDrawn = 1000;
  using Levels = std::pair<std::vector<Span>, std::vector<Span>>;
  query_.ask(
      [run = TimeRange::ofRun(document_.overview()->summary.duration)](Session& session,
                                                                       const std::stop_token&) {
        const Time resolution = 1 + run.length() / kLevelsDrawn;
        return Levels(session.spans({TrackKind::LiveBytes}, run.from, run.to, resolution),
                      session.spans({TrackKind::LiveEvents}, run.from, run.to, resolution));
      },
      [this](Levels levels) {
        bytes_->setLevels(std::move(levels.first));
        events_->setLevels(std::move(levels.second));
        setNote(document_.filter().isEmpty() ? "" : "These are totals, whatever the filter.");
      });
}

void MemoryPage::forget() {
  bytes_->setLevels({});
  events_->setLevels({});
}

void MemoryPage::resizeEvent(QResizeEvent* /*event*/) {
  constexpr int kRoomForTwo = 250;
  content().setDirection(height() < kRoomForTwo ? QBoxLayout::LeftToRight
                                                : QBoxLayout::TopToBottom);
}

}  // namespace bufscope
