#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/data/time_range.h"
#include "views/charts/plot.h"

namespace bufscope {

/// What one part of every bar means.
struct BarKind {
  QString name;
  Ink Theme::*ink = nullptr;
  Qt::BrushStyle hatching = Qt::NoBrush;
};

struct ChartBar {
  std::vector<Time> parts;  ///< One for each kind.
  TimeRange covers;         ///< The stretch of the run that it stands for.
  QString label;
  QString text;  ///< The caption while the cursor is on it.
};

/// Durations as stacked bars, with a legend and a cursor. A click, or Enter, chooses a bar.
class BarChart : public Plot {
 public:
  enum class Order : std::uint8_t { ByTime, ByRank };

  BarChart(const QString& name, Order order);

  /// The cursor stays at its moment. `caption` is shown while it is on no bar.
  void setBars(std::vector<BarKind> kinds, std::vector<ChartBar> bars, const QString& caption);
  /// Frames the bars in this range, if they are in order of time.
  void setWindow(TimeRange range);
  void pointAt(std::optional<Time> time);

  std::size_t barCount() const { return bars_.size(); }
  /// The bar's whole column.
  QRectF slotOf(std::size_t bar) const;

  std::function<void(std::size_t bar)> onChosen;
  std::function<void(TimeRange covered)> onDragged;

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void rebuild() override;
  void paintBelow(QPainter& painter) override;
  void paintAbove(QPainter& painter) override;
  QString tipAt(double x) const override;
  void clickAt(double x) override;
  void dragOver(double left, double right) override;

  std::size_t slotCount() const;
  std::size_t barAt(double x) const;
  std::optional<std::size_t> cursorBar() const;
  void moveCursor(std::size_t bar);
  Time fittingCeiling() const;
  int legendRows() const;
  int legendColumnWidth() const;
  void paintLegend(QPainter& painter) const;
  void paintLabels(QPainter& painter) const;
  void paintTops(QPainter& painter) const;

  Order order_;
  std::vector<BarKind> kinds_;
  std::vector<ChartBar> bars_;
  std::vector<Time> totals_;
  std::vector<std::size_t> usedKinds_;
  QString caption_;
  Time ceiling_ = 1;
  TimeRange window_;
  std::optional<Time> cursor_;
};

}  // namespace bufscope
