#include "views/timeline/legend.h"

#include <QPainter>
#include <algorithm>
#include <variant>

#include "views/shared/labels.h"
#include "views/timeline/bars.h"
#include "views/timeline/levels.h"
#include "views/timeline/traffic.h"

namespace bufscope {
namespace {

constexpr int kRowHeight = 20;
constexpr int kPadding = 5;
constexpr double kMargin = 12;
constexpr double kSwatchWidth = 18;
constexpr double kSwatchGap = 5;
constexpr double kEntryGap = 11;
constexpr double kGroupGap = 8;

using PenOf = QPen (*)(const Theme&);

struct Entry {
  QString text;
  /// A bar, a line or a symbol. None for the name of a group.
  std::variant<std::monostate, Span, PenOf, SpanKind> swatch;
  QRectF area;

  bool hasSwatch() const { return swatch.index() != 0; }
  double swatchWidth() const {
    return std::holds_alternative<SpanKind>(swatch) ? kTrafficSymbolSize : kSwatchWidth;
  }
  TextRole role() const { return hasSwatch() ? TextRole::Small : TextRole::SmallStrong; }
};

using Group = std::vector<Entry>;

std::vector<Group> groupsFor(const Overview& overview) {
  const auto bar = [](SpanKind kind) { return Span{.kind = kind}; };
  std::vector<Group> groups{{{"Mapped to"},
                             {"read", bar(SpanKind::MappedForReading)},
                             {"write", bar(SpanKind::MappedForWriting)},
                             {"invalidate", bar(SpanKind::MappedToInvalidate)}},
                            {{"Kernel"},
                             {"reads", bar(SpanKind::KernelRead)},
                             {"may write", bar(SpanKind::KernelMayWrite)},
                             {"writes", bar(SpanKind::KernelWrite)}},
                            {{"Transfer"},
                             {"reads", bar(SpanKind::TransferRead)},
                             {"writes", bar(SpanKind::TransferWrite)}},
                            {{"References"},
                             {"program", &referencesPen},
                             {"driver", &driverCountPen},
                             {"kept alive", &keptAlivePen}},
                            {{"folded", Span{.kind = SpanKind::Call, .count = 2}}}};
  if (!overview.withHostAccesses.empty()) {
    groups.push_back({{"Host"},
                      {"writes in a map", SpanKind::HostWrite},
                      {"writes outside", SpanKind::StrayHostWrite},
                      {"reads outside", SpanKind::StrayHostRead},
                      {"some time in here", Span{.kind = SpanKind::Call, .estimated = true}}});
  }
  if (!overview.withCopies.empty()) {
    groups.push_back({{overview.summary.emulated ? "Emulated copy" : "Copy"},
                      {"to device", SpanKind::CopyToDevice},
                      {"to host", SpanKind::CopyToHost},
                      {"discard", SpanKind::Discard}});
  }
  if (!overview.withCacheMarks.empty()) {
    groups.push_back({{"Cache"},
                      {"clean", SpanKind::CacheClean},
                      {"invalidate", SpanKind::CacheInvalidate},
                      {"inferred", Span{.kind = SpanKind::CacheClean, .estimated = true}}});
  }
  if (!overview.withCamera.empty())
    groups.push_back({{"Camera"}, {"owns it", bar(SpanKind::CameraOwns)}});
  if (std::any_of(overview.devices.begin(), overview.devices.end(),
                  [](const DeviceInfo& device) { return device.estimatedCommands > 0; }))
    groups.push_back({{"estimated time", Span{.kind = SpanKind::Kernel, .estimated = true}}});
  if (overview.summary.lostRecords > 0) groups.push_back({{"records lost", bar(SpanKind::Gap)}});
  return groups;
}

/// Lines break between groups only.
std::vector<Entry> placedEntries(const Overview& overview, double width) {
  std::vector<Entry> placed;
  QPointF at(kMargin, kPadding);
  for (Group& group : groupsFor(overview)) {
    double groupWidth = 0;
    for (Entry& entry : group) {
      const double text = QFontMetricsF(fontFor(entry.role())).horizontalAdvance(entry.text);
      const double swatch = entry.hasSwatch() ? entry.swatchWidth() + kSwatchGap : 0;
      entry.area = {groupWidth, 0, std::ceil(swatch + text) + 1, kRowHeight};
      groupWidth += entry.area.width() + kEntryGap;
    }
    if (at.x() > kMargin && at.x() + groupWidth > width) at = {kMargin, at.y() + kRowHeight};
    for (Entry& entry : group) {
      entry.area.translate(at);
      placed.push_back(entry);
    }
    at.rx() += groupWidth + kGroupGap;
  }
  return placed;
}

}  // namespace

int legendHeight(const Overview& overview, double width) {
  return static_cast<int>(placedEntries(overview, width).back().area.bottom()) + kPadding;
}

void paintLegend(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  QPainter& painter = canvas.painter;
  for (const Entry& entry : placedEntries(scene.overview, scene.areas.legend.width())) {
    QRectF area = entry.area.translated(scene.areas.legend.topLeft());
    const QRectF swatch(area.left(), area.top() + 4, entry.swatchWidth(), 12);
    if (const auto* span = std::get_if<Span>(&entry.swatch)) {
      if (span->kind == SpanKind::Gap)
        paintGapShade(painter, swatch, scene.theme);
      else
        paintBar(painter, swatch, *span, scene.theme);
    } else if (const auto* penOf = std::get_if<PenOf>(&entry.swatch)) {
      const double y = swatch.center().y() + 0.5;
      painter.setPen((*penOf)(scene.theme));
      painter.drawLine(QPointF(swatch.left(), y), QPointF(swatch.right(), y));
    } else if (const auto* kind = std::get_if<SpanKind>(&entry.swatch)) {
      paintTrafficSymbol(painter, swatch.center(), *kind, scene.theme);
    }
    if (entry.hasSwatch()) area.setLeft(swatch.right() + kSwatchGap);
    paintText(painter, area, entry.text, entry.role(), scene.theme.muted);
  }
}

}  // namespace bufscope
