#include "views/timeline/legend.h"

#include <QPainter>
#include <algorithm>
#include <map>
#include <variant>

#include "views/shared/labels.h"
#include "views/timeline/bars.h"
#include "views/timeline/levels.h"
#include "views/timeline/traffic.h"

namespace bufscope {
namespace {

constexpr int kRowHeight = 20;
constexpr int kPadding = 4;
constexpr double kMargin = 12;
constexpr double kSwatchWidth = 16;
constexpr double kSwatchGap = 4;
constexpr double kEntryGap = 9;
constexpr double kGroupGap = 7;
constexpr double kToggleWidth = 40;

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
  std::vector<Group> groups;
  if (overview.hasMaps) {
    groups.push_back({{"Mapped for"},
                      {"reading", bar(SpanKind::MappedForReading)},
                      {"writing", bar(SpanKind::MappedForWriting)},
                      {"invalidation", bar(SpanKind::MappedToInvalidate)}});
  }
  if (!overview.kernelsOfBuffer.empty()) {
    groups.push_back({{"Kernel"},
                      {"reads", bar(SpanKind::KernelRead)},
                      {"may write", bar(SpanKind::KernelMayWrite)},
                      {"writes", bar(SpanKind::KernelWrite)}});
  }
  if (!overview.buffers.empty()) {
    groups.push_back({{"Transfer"},
                      {"reads", bar(SpanKind::TransferRead)},
                      {"writes", bar(SpanKind::TransferWrite)}});
  }
  if (!overview.withHostAccesses.empty()) {
    groups.push_back({{"Host"},
                      {"writes while mapped", SpanKind::HostWrite},
                      {"writes while not mapped", SpanKind::StrayHostWrite},
                      {"reads while not mapped", SpanKind::StrayHostRead},
                      {"exact time unknown", Span{.kind = SpanKind::Call, .estimated = true}}});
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
  if (overview.summary.lostRecords > 0)
    groups.push_back({{"records lost", Span{.kind = SpanKind::Gap, .value = 1}}});
  if (overview.summary.detailFrom > 0) groups.push_back({{"detail dropped", bar(SpanKind::Gap)}});
  if (!overview.buffers.empty()) {
    groups.push_back({{"References"},
                      {"program", &referencesPen},
                      {"driver", &driverCountPen},
                      {"kept alive", &keptAlivePen}});
  }
  if (!overview.withEvents.empty()) groups.push_back({{"held event", bar(SpanKind::HeldEvent)}});
  groups.push_back({{"several merged", Span{.kind = SpanKind::Call, .count = 2}}});
  return groups;
}

bool explains(const Entry& entry, const Target& target) {
  if (const auto* penOf = std::get_if<PenOf>(&entry.swatch)) {
    if (*penOf == &referencesPen) return target.track.kind == TrackKind::BufferReferences;
    return target.track.kind == TrackKind::DriverReferences &&
           target.span.has_value() == (*penOf == &driverCountPen);
  }
  if (!target.span) return false;
  const Span& drawn = *target.span;
  const auto* sample = std::get_if<Span>(&entry.swatch);
  if (!sample) {
    const auto* kind = std::get_if<SpanKind>(&entry.swatch);
    const bool both = drawn.kind == SpanKind::CacheCleanAndInvalidate;
    return kind != nullptr &&
           (*kind == drawn.kind ||
            (both && (*kind == SpanKind::CacheClean || *kind == SpanKind::CacheInvalidate)));
  }
  if (sample->count > 1)
    return drawn.count > 1 && drawn.kind != SpanKind::Level && drawn.kind < SpanKind::Frame;
  if (sample->kind == SpanKind::Gap && (sample->value == 0) != (drawn.value == 0)) return false;
  if (drawn.kind == SpanKind::Frame) return false;
  if (!sample->estimated) return sample->kind == drawn.kind;
  const TrackKind track = target.track.kind;
  const SpanKind standIn = track == TrackKind::HostAccesses       ? SpanKind::Call
                           : track == TrackKind::CacheMaintenance ? SpanKind::CacheClean
                                                                  : SpanKind::Kernel;
  return drawn.estimated && sample->kind == standIn;
}

std::vector<Group> groupsInView(const Canvas& canvas) {
  std::vector<Group> groups = groupsFor(canvas.scene.overview);
  for (Group& group : groups) {
    std::erase_if(group, [&canvas](const Entry& entry) {
      return entry.hasSwatch() && std::none_of(canvas.targets.begin(), canvas.targets.end(),
                                               [&entry](const Target& target) {
                                                 return !target.area.isEmpty() &&
                                                        explains(entry, target);
                                               });
    });
  }
  std::erase_if(groups,
                [](const Group& group) { return group.empty() || !group.back().hasSwatch(); });
  std::map<std::size_t, LabelId> kernels;
  for (const Target& target : canvas.targets) {
    if (!target.span || !isKernel(*target.span) || target.span->count > 1) continue;
    if (const auto order = canvas.scene.overview.orderOfKernel(target.span->label))
      kernels.emplace(*order, target.span->label);
  }
  // Last and each on its own, so that as many are named as there is room for.
  for (const auto& [order, label] : kernels)
    groups.push_back(
        {{canvas.scene.data.label(label), Span{.kind = SpanKind::Kernel, .label = label}}});
  return groups;
}

/// Lines break between groups only.
std::vector<Entry> placedEntries(std::vector<Group> groups, double width) {
  std::vector<Entry> placed;
  QPointF at(kMargin, kPadding);
  for (Group& group : groups) {
    double groupWidth = 0;
    for (Entry& entry : group) {
      const double text = QFontMetricsF(fontFor(entry.role())).horizontalAdvance(entry.text);
      const double swatch = entry.hasSwatch() ? entry.swatchWidth() + kSwatchGap : 0;
      entry.area = {groupWidth, 0, std::ceil(swatch + text) + 1, kRowHeight};
      groupWidth += entry.area.width() + kEntryGap;
    }
    if (at.x() > kMargin && at.x() + groupWidth > width - kToggleWidth)
      at = {kMargin, at.y() + kRowHeight};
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
  return static_cast<int>(placedEntries(groupsFor(overview), width).back().area.bottom()) +
         kPadding;
}

void paintLegend(Canvas& canvas) {
  const Scene& scene = canvas.scene;
  QPainter& painter = canvas.painter;
  const QRectF& legend = scene.areas.legend;
  if (scene.interactive) {
    const QRectF toggle(legend.right() - kToggleWidth, legend.top() + kPadding, kToggleWidth,
                        kRowHeight);
    paintText(painter, toggle.adjusted(0, 0, -8, 0), scene.wholeLegend ? "less" : "more",
              TextRole::Small, scene.theme.accent, Qt::AlignRight);
    canvas.targets.push_back({.area = toggle,
                              .note = "The whole legend, or one row for what is in view (L)",
                              .control = Control::Legend});
  }
  for (const Entry& entry : placedEntries(
           scene.wholeLegend ? groupsFor(scene.overview) : groupsInView(canvas), legend.width())) {
    if (entry.area.bottom() > legend.height()) break;
    QRectF area = entry.area.translated(scene.areas.legend.topLeft());
    const QRectF swatch(area.left(), area.top() + 4, entry.swatchWidth(), 12);
    if (const auto* span = std::get_if<Span>(&entry.swatch)) {
      if (span->kind == SpanKind::Gap)
        paintGapShade(painter, swatch, scene.theme);
      else
        paintBar(painter, swatch, *span, scene);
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
