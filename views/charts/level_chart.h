#pragma once

#include <vector>

#include "model/query/time_scale.h"
#include "views/charts/plot.h"
#include "views/charts/site_bands.h"
#include "views/shared/document.h"

namespace bufscope {

/// A count over the whole run, with the timeline's range, which a click, a drag or a key moves.
class LevelChart : public Plot {
 public:
  /// `track` is TrackKind::LiveBytes or TrackKind::LiveEvents.
  LevelChart(Document& document, TrackKind track);

  /// They may be folded.
  void setLevels(std::vector<Span> levels);
  /// The same, with the parts of some sites stacked from the bottom.
  void setLevels(std::vector<Span> levels, std::vector<SiteBand> bands, Time columnWidth);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void rebuild() override;
  void paintBelow(QPainter& painter) override;
  void paintAbove(QPainter& painter) override;
  QString tipAt(double x) const override;
  void clickAt(double x) override;
  void dragOver(double left, double right) override;

  std::vector<Area> stackedBands() const;
  TimeScale scale() const;
  QString amountText(std::int64_t amount) const;
  QString summaryText() const;
  void moveTimeline(TimeRange range);

  Document& document_;
  bool countsBytes_;
  std::vector<Span> levels_;
  std::vector<SiteBand> bands_;
  Time columnWidth_ = 1;
  std::int64_t peak_ = 0;
  Time duration_ = 0;  ///< When the levels were read.
};

}  // namespace bufscope
